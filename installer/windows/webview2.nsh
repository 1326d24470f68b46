; The window needs Microsoft's WebView2 runtime. Its bootstrapper works without admin rights.

!define WEBVIEW2_CLIENT "Microsoft\EdgeUpdate\Clients\{F3017226-FE2A-4295-8BDF-00C3A9A7E4C5}"
!define WEBVIEW2_BOOTSTRAPPER "https://go.microsoft.com/fwlink/p/?LinkId=2124703"

; A runtime that was removed leaves the version 0.0.0.0 behind.
!macro ReturnIfVersionIn ROOT KEY
  ReadRegStr $0 ${ROOT} "${KEY}\${WEBVIEW2_CLIENT}" pv
  ${If} $0 != ""
  ${AndIf} $0 != "0.0.0.0"
    Return
  ${EndIf}
!macroend

!macro ReturnIfWebView2IsThere
  !insertmacro ReturnIfVersionIn HKLM64 "Software\WOW6432Node"
  !insertmacro ReturnIfVersionIn HKCU "Software"
!macroend

Function EnsureWebView2
  !insertmacro ReturnIfWebView2IsThere
  DetailPrint "$(FetchingWebView2)"
  ReadEnvStr $1 HUBPORT_WEBVIEW2_URL
  ${IfThen} $1 == "" ${|} StrCpy $1 "${WEBVIEW2_BOOTSTRAPPER}" ${|}
  InitPluginsDir
  StrCpy $2 "$PLUGINSDIR\MicrosoftEdgeWebview2Setup.exe"
  ; This goes through the system's proxy and trust store.
  System::Call 'urlmon::URLDownloadToFileW(p 0, w r1, w r2, i 0, p 0) i .r0'
  ${If} $0 == 0
    ExecWait '"$2" /silent /install'
  ${EndIf}
  !insertmacro ReturnIfWebView2IsThere
  !insertmacro Fail ${EXIT_NO_WEBVIEW2} "$(NoWebView2)"
FunctionEnd
