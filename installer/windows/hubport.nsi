; The per-user installer. package.js defines VERSION, FILES, OUT, ICON, TARGET and perhaps SIGNER.

Target ${TARGET}
!ifdef UNCOMPRESSED
  SetCompress off
!else
  SetCompressor /SOLID lzma
  ; Large enough to find again, in the second program, the code that both contain.
  SetCompressorDictSize 64
!endif
!ifdef SIGNER
  !uninstfinalize '"${SIGNER}" "%1"' = 0
!endif

!define RUN_KEY "Software\Microsoft\Windows\CurrentVersion\Run"
!define APPROVED_KEY "Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Hubport"
; Windows shows notifications only for an identifier that it knows. This is tauri.conf.json's.
!define NOTIFICATION_KEY "Software\Classes\AppUserModelId\app.hubport.tray"
!define TRAY "$INSTDIR\hubport-tray.exe"
!define STAGE "$INSTDIR\hubport-update"

!define EXIT_NO_WEBVIEW2 3
!define EXIT_FILES 4
!define EXIT_NEWER 5

Name Hubport
OutFile "${OUT}"
RequestExecutionLevel user
ManifestDPIAware true
ManifestLongPathAware true
InstallDir "$LOCALAPPDATA\Programs\Hubport"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation
BrandingText "Hubport ${VERSION}"
AllowSkipFiles off
AutoCloseWindow true

VIProductVersion "${VERSION}.0"
VIAddVersionKey /LANG=0 ProductName Hubport
VIAddVersionKey /LANG=0 CompanyName Hubport
VIAddVersionKey /LANG=0 FileDescription "Hubport Setup"
VIAddVersionKey /LANG=0 FileVersion "${VERSION}"
VIAddVersionKey /LANG=0 ProductVersion "${VERSION}"
VIAddVersionKey /LANG=0 LegalCopyright ""

!include FileFunc.nsh
!include MUI2.nsh
!include WinVer.nsh
!include WordFunc.nsh
!include x64.nsh

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
Page custom ShowWelcome
!insertmacro MUI_PAGE_INSTFILES
UninstPage custom un.ShowQuestion un.ReadAnswer
!insertmacro MUI_UNPAGE_INSTFILES

!include strings.nsh

!macro Fail CODE TEXT
  MessageBox MB_OK|MB_ICONSTOP "${TEXT}" /SD IDOK
  SetErrorLevel ${CODE}
  Quit
!macroend

; For ${If} ${HasFlag} /NAME.
!macro _HasFlag _ FLAG TRUE FALSE
  !insertmacro _LOGICLIB_TEMP
  ${GetParameters} $_LOGICLIB_TEMP
  ClearErrors
  ${GetOptions} $_LOGICLIB_TEMP "${FLAG}" $_LOGICLIB_TEMP
  IfErrors `${FALSE}` `${TRUE}`
!macroend
!define HasFlag `"" HasFlag`

!include programs.nsh
!include webview2.nsh
!include uninstall.nsh

Var InstalledVersion

Function .onInit
  ${IfNot} ${AtLeastWin10}
  ${OrIfNot} ${RunningX64}
    !insertmacro Fail 2 "$(OldWindows)"
  ${EndIf}
  ReadRegStr $InstalledVersion HKCU "${UNINSTALL_KEY}" DisplayVersion
FunctionEnd

Function ShowWelcome
  !insertmacro MUI_HEADER_TEXT "$(InstallTitle)" "$(Tagline)"
  nsDialogs::Create 1018
  Pop $0
  StrCpy $1 "$(InstallText)"
  ${IfThen} $InstalledVersion != "" ${|} StrCpy $1 "$(UpgradeText)" ${|}
  ${NSD_CreateLabel} 0 0 100% 100% "$1"
  Pop $0
  nsDialogs::Show
FunctionEnd

Section
  ; An older Hubport could not open the newer one's settings.
  ${VersionCompare} "0$InstalledVersion" "${VERSION}" $0
  ${If} $0 = 1
    !insertmacro Fail ${EXIT_NEWER} "$(NewerInstalled)"
  ${EndIf}
  Call EnsureWebView2
  Call InstallFiles
  Call Register
  ${IfNot} ${HasFlag} /NOSTART
    Call Start
  ${EndIf}
SectionEnd

; Unpacks beside the old version, so that a full disk leaves that one whole and running.
Function InstallFiles
  ClearErrors
  SetOutPath "${STAGE}"
  File "${FILES}\*"
  WriteUninstaller "${STAGE}\uninstall.exe"
  SetOutPath "$INSTDIR"
  ${If} ${Errors}
    !insertmacro Fail ${EXIT_FILES} "$(CannotWrite)"
  ${EndIf}

  StrCpy $R0 0
  ${Do}
    Call StopPrograms
    FindFirst $0 $1 "${STAGE}\*"
    ${DoWhile} $1 != ""
      ${IfNot} ${FileExists} "${STAGE}\$1\*"
        System::Call 'kernel32::MoveFileExW(w "${STAGE}\$1", w "$INSTDIR\$1", i 1)'
      ${EndIf}
      FindNext $0 $1
    ${Loop}
    FindClose $0
    RMDir "${STAGE}"
    ${IfNotThen} ${FileExists} "${STAGE}" ${|} Return ${|}
    ; An MCP client may have started hubport.exe again, or a virus scanner holds a file.
    Sleep 500
    IntOp $R0 $R0 + 1
  ${LoopUntil} $R0 = ${ATTEMPTS}
  !insertmacro Fail ${EXIT_FILES} "$(InUse)"
FunctionEnd

Function Register
  CreateShortcut "$SMPROGRAMS\Hubport.lnk" "${TRAY}"
  WriteRegStr HKCU "${NOTIFICATION_KEY}" DisplayName Hubport
  WriteRegStr HKCU "${NOTIFICATION_KEY}" IconUri "$INSTDIR\hubport.png"

  ; An upgrade leaves autostart off where the user has switched it off.
  ReadRegStr $0 HKCU "${RUN_KEY}" Hubport
  ${If} $InstalledVersion == ""
  ${OrIf} $0 != ""
    WriteRegStr HKCU "${RUN_KEY}" Hubport '"${TRAY}" --autostart'
  ${EndIf}

  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName Hubport
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "${TRAY}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" Publisher Hubport
  WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
  ${GetSize} "$INSTDIR" "/S=0K /G=0" $0 $1 $2
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" EstimatedSize $0
FunctionEnd

Function Start
  ; TokenElevationType (18) of this process (-4) is 2 after "Run as administrator".
  System::Call 'advapi32::GetTokenInformation(p -4, i 18, *i 0 r0, i 4, *i)'
  ${If} $0 = 2
    ; An elevated Hubport would not see mapped drives. Explorer starts it with the usual rights.
    Exec '"$WINDIR\explorer.exe" "${TRAY}"'
  ${ElseIf} ${Silent}
    Exec '"${TRAY}" --autostart'
  ${Else}
    Exec '"${TRAY}"'
  ${EndIf}
FunctionEnd
