; Removes files by name only, but for Hubport's own data folder, and that only when asked to.

!define REPARSE_POINT 0x400
!define DIRECTORY 0x10

Var Purge
Var PurgeBox

Function un.onInit
  ${IfThen} ${HasFlag} /PURGE ${|} StrCpy $Purge ${BST_CHECKED} ${|}
FunctionEnd

Function un.ShowQuestion
  !insertmacro MUI_HEADER_TEXT "$(UninstallTitle)" "$(UninstallTagline)"
  nsDialogs::Create 1018
  Pop $0
  ${NSD_CreateLabel} 0 0 100% 36u "$(UninstallText)"
  Pop $0
  ${NSD_CreateCheckbox} 0 40u 100% 20u "$(PurgeQuestion)"
  Pop $PurgeBox
  ${NSD_SetState} $PurgeBox $Purge
  ${NSD_CreateLabel} 12u 62u -12u 30u "$(PurgeText)"
  Pop $0
  nsDialogs::Show
FunctionEnd

Function un.ReadAnswer
  ${NSD_GetState} $PurgeBox $Purge
FunctionEnd

Section Uninstall
  Call un.RemovePrograms
  Delete "$SMPROGRAMS\Hubport.lnk"
  DeleteRegValue HKCU "${RUN_KEY}" Hubport
  DeleteRegValue HKCU "${APPROVED_KEY}" Hubport
  DeleteRegKey HKCU "${NOTIFICATION_KEY}"
  ${If} $Purge = ${BST_CHECKED}
    StrCpy $R0 "sign-in*"
    Call un.RemoveCredentials
    StrCpy $R0 "http-token-*"
    Call un.RemoveCredentials
    Call un.RemoveData
  ${EndIf}
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd

Function un.RemovePrograms
  Push "${STAGE}"
  Call un.RemoveTree
  ${For} $R0 1 ${ATTEMPTS}
    Call un.StopPrograms
    ClearErrors
    Delete "${TRAY}"
    Delete "$INSTDIR\hubport.exe"
    Delete "$INSTDIR\hubport.png"
    Delete "$INSTDIR\WebView2Loader.dll"
    Delete "$INSTDIR\ai-hub-cli.exe"
    Delete "$INSTDIR\ai-hub-cli.cmd"
    ${IfNotThen} ${Errors} ${|} Return ${|}
    Sleep 500
  ${Next}
  !insertmacro Fail ${EXIT_FILES} "$(InUse)"
FunctionEnd

Function un.RemoveData
  ${For} $R0 1 ${ATTEMPTS}
    Push "$LOCALAPPDATA\Hubport"
    Call un.RemoveTree
    ${IfNotThen} ${FileExists} "$LOCALAPPDATA\Hubport" ${|} Return ${|}
    ; WebView2's processes outlive the app by a moment.
    Sleep 500
  ${Next}
  MessageBox MB_OK|MB_ICONEXCLAMATION "$(DataLeft)" /SD IDOK
  SetErrorLevel ${EXIT_FILES}
FunctionEnd

; $R0 filters by name. The engine's entries are generic (1) and end in ".hubport".
; `hubport logout` would not do: it needs settings that can be read.
Function un.RemoveCredentials
  System::Call 'advapi32::CredEnumerateW(w R0, i 0, *i 0 r0, *p 0 r1) i .r2'
  ${IfThen} $2 = 0 ${|} Return ${|}
  ${DoWhile} $0 > 0
    IntOp $0 $0 - 1
    IntOp $2 $0 * ${NSIS_PTR_SIZE}
    IntPtrOp $2 $1 + $2
    System::Call '*$2(p .r2)'
    System::Call '*$2(i, i, w .r3)'
    StrCpy $4 $3 "" -8
    ${If} $4 == ".hubport"
      System::Call 'advapi32::CredDeleteW(w r3, i 1, i 0)'
    ${EndIf}
  ${Loop}
  System::Call 'advapi32::CredFree(p r1)'
FunctionEnd

; Removes the path on the stack. Unlike RMDir /r, it removes a junction and not what lies behind it.
Function un.RemoveTree
  Exch $0
  Push $1
  Push $2
  System::Call 'kernel32::GetFileAttributesW(w r0) i .r1'
  ${If} $1 <> -1
    IntOp $2 $1 & ${REPARSE_POINT}
    ${If} $1 & ${DIRECTORY}
      ${If} $2 = 0
        FindFirst $1 $2 "$0\*"
        ${DoWhile} $2 != ""
          ${If} $2 != "."
          ${AndIf} $2 != ".."
            Push "$0\$2"
            Call un.RemoveTree
          ${EndIf}
          FindNext $1 $2
        ${Loop}
        FindClose $1
      ${EndIf}
      System::Call 'kernel32::RemoveDirectoryW(w r0)'
    ${Else}
      Delete "$0"
    ${EndIf}
  ${EndIf}
  Pop $2
  Pop $1
  Pop $0
FunctionEnd
