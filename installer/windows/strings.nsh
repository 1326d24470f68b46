; Windows' display language decides. The first is for all others.
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE German

!macro Text NAME ENGLISH GERMAN
  LangString ${NAME} ${LANG_ENGLISH} "${ENGLISH}"
  LangString ${NAME} ${LANG_GERMAN} "${GERMAN}"
!macroend

!insertmacro Text InstallTitle "Install Hubport" "Hubport installieren"
!insertmacro Text Tagline \
  "Your folders, for your AI assistant." \
  "Ihre Ordner für Ihren KI-Assistenten."
!insertmacro Text InstallText \
  "Hubport is installed for you alone and needs no administrator.$\n$\nIt then opens, and from now on starts with the computer. Your assistant sees only the folders that you pick." \
  "Hubport wird nur für Sie installiert und braucht keine Administratorrechte.$\n$\nDanach öffnet es sich und startet künftig mit dem Computer. Ihr Assistent sieht nur die Ordner, die Sie auswählen."
!insertmacro Text UpgradeText \
  "Hubport $InstalledVersion is replaced by version ${VERSION}, and closes for a moment.$\n$\nYour shares, settings and sign-in are kept." \
  "Hubport $InstalledVersion wird durch Version ${VERSION} ersetzt und dafür kurz beendet.$\n$\nIhre Freigaben, Einstellungen und die Anmeldung bleiben erhalten."
!insertmacro Text FetchingWebView2 \
  "Installing Microsoft WebView2. This may take a few minutes." \
  "Microsoft WebView2 wird installiert. Das kann einige Minuten dauern."

!insertmacro Text UninstallTitle "Uninstall Hubport" "Hubport deinstallieren"
!insertmacro Text UninstallTagline \
  "Your folders and files stay as they are." \
  "Ihre Ordner und Dateien bleiben, wie sie sind."
!insertmacro Text UninstallText \
  "Hubport is closed and removed. Your assistant can then no longer reach your folders." \
  "Hubport wird beendet und entfernt. Ihr Assistent erreicht Ihre Ordner dann nicht mehr."
!insertmacro Text PurgeQuestion \
  "Also &delete settings, activity, undo copies and the API key" \
  "Auch &Einstellungen, Aktivität, Sicherungskopien und den API-Schlüssel löschen"
!insertmacro Text PurgeText \
  "The assistant's changes can then no longer be undone, even if you install Hubport again." \
  "Änderungen des Assistenten lassen sich dann nicht mehr rückgängig machen, auch nicht nach einer neuen Installation."

!insertmacro Text OldWindows \
  "Hubport needs 64-bit Windows 10 or later." \
  "Hubport braucht Windows 10 oder neuer mit 64 Bit."
!insertmacro Text NewerInstalled \
  "A newer Hubport ($InstalledVersion) is already installed. Nothing was changed." \
  "Ein neueres Hubport ($InstalledVersion) ist schon installiert. Es wurde nichts geändert."
!insertmacro Text NoWebView2 \
  "Hubport needs Microsoft WebView2, which could not be installed. Check your internet connection and try again, or ask your IT department for the WebView2 runtime." \
  "Hubport braucht Microsoft WebView2, das sich nicht installieren ließ. Prüfen Sie die Internetverbindung und versuchen Sie es erneut, oder bitten Sie Ihre IT um die WebView2-Runtime."
!insertmacro Text CannotWrite \
  "Files cannot be saved in $INSTDIR. The disk may be full." \
  "In $INSTDIR lassen sich keine Dateien speichern. Vielleicht ist der Datenträger voll."
!insertmacro Text InUse \
  "Another program is using Hubport's files. Restart the computer and try again." \
  "Ein anderes Programm verwendet Dateien von Hubport. Starten Sie den Computer neu und versuchen Sie es erneut."
!insertmacro Text DataLeft \
  "Some files in $LOCALAPPDATA\Hubport could not be deleted. You can delete that folder yourself." \
  "Einige Dateien in $LOCALAPPDATA\Hubport ließen sich nicht löschen. Sie können diesen Ordner selbst löschen."
