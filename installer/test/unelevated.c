// Runs the rest of its command line without admin rights, which Wine gives to every program.
#include <wchar.h>
#include <windows.h>

int main(void) {
  HANDLE token;
  TOKEN_LINKED_TOKEN limited;
  STARTUPINFOW startup = {sizeof startup};
  PROCESS_INFORMATION child;
  DWORD size, code;
  wchar_t *line = GetCommandLineW();
  line = wcschr(*line == '"' ? wcschr(line + 1, '"') : line, ' ') + 1;

  if (!OpenProcessToken(GetCurrentProcess(), TOKEN_ALL_ACCESS, &token) ||
      !GetTokenInformation(token, TokenLinkedToken, &limited, sizeof limited, &size) ||
      !CreateProcessAsUserW(limited.LinkedToken, 0, line, 0, 0, FALSE, 0, 0, 0, &startup, &child))
    return 99;
  WaitForSingleObject(child.hProcess, INFINITE);
  GetExitCodeProcess(child.hProcess, &code);
  return code;
}
