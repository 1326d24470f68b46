; StopPrograms ends this installation's running programs, and no others of the same name.

!define ATTEMPTS 20
!define MAX_PROCESS_BYTES 65536
; PROCESS_TERMINATE, PROCESS_QUERY_LIMITED_INFORMATION and SYNCHRONIZE.
!define PROCESS_RIGHTS 0x101001

!macro DefineStopPrograms UN
  Function ${UN}StopPrograms
    System::Store S
    ; The app first: it flushes its log and ends its own children.
    StrCpy $R0 hubport-tray.exe
    Call ${UN}StopProgram
    StrCpy $R0 hubport.exe
    Call ${UN}StopProgram
    System::Store L
  FunctionEnd

  ; $R0 is a file in $INSTDIR.
  Function ${UN}StopProgram
    System::Call 'kernel32::GetLongPathNameW(w "$INSTDIR\$R0", w "" R1, i ${NSIS_MAX_STRLEN}) i .r0'
    ${IfThen} $0 = 0 ${|} Return ${|}
    System::Alloc ${MAX_PROCESS_BYTES}
    Pop $0
    System::Call 'psapi::EnumProcesses(p r0, i ${MAX_PROCESS_BYTES}, *i 0 r1)'
    ${DoWhile} $1 > 0
      IntOp $1 $1 - 4
      IntPtrOp $2 $0 + $1
      System::Call '*$2(i .r2)'
      System::Call 'kernel32::OpenProcess(i ${PROCESS_RIGHTS}, i 0, i r2) p .r3'
      ${If} $3 P<> 0
        System::Call 'kernel32::QueryFullProcessImageNameW(p r3, i 0, w "" r4, *i ${NSIS_MAX_STRLEN})'
        System::Call 'kernel32::GetLongPathNameW(w r4, w "" r5, i ${NSIS_MAX_STRLEN})'
        ${IfThen} $5 == $R1 ${|} Call ${UN}StopProcess ${|}
        System::Call 'kernel32::CloseHandle(p r3)'
      ${EndIf}
    ${Loop}
    System::Free $0
  FunctionEnd

  ; $2 is the process's id and $3 its handle.
  Function ${UN}StopProcess
    StrCpy $4 0
    ${Do}
      ; Tauri's event loop has this window, and quits in good order when told that the session ends.
      FindWindow $4 "Tao Thread Event Target" "" 0 $4
      ${IfThen} $4 P= 0 ${|} ${Break} ${|}
      System::Call 'user32::GetWindowThreadProcessId(p r4, *i 0 r5)'
      ${If} $5 = $2
        SendMessage $4 ${WM_ENDSESSION} 1 0 /TIMEOUT=10000
        System::Call 'kernel32::WaitForSingleObject(p r3, i 5000)'
        ${Break}
      ${EndIf}
    ${Loop}
    System::Call 'kernel32::TerminateProcess(p r3, i 1)'
    System::Call 'kernel32::WaitForSingleObject(p r3, i 5000)'
  FunctionEnd
!macroend

!insertmacro DefineStopPrograms ""
!insertmacro DefineStopPrograms un.
