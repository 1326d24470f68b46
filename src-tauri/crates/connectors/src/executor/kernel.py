"""Runs the code of one call after another in the same namespace.

A request is a line "MARK FOLDER_BYTES CODE_BYTES", then the folder and the code. Its output ends
with a NUL, the mark and a three-digit exit code, on both stdout and stderr. The mark "-" asks
for a real exit instead.
"""

import sys


def serve():
    # A file in the working folder must not pass for one of these modules.
    search_path = sys.path[:]
    sys.path[:] = [folder for folder in search_path if folder]
    import ast, importlib, io, linecache, os, site, traceback, types

    sys.path[:] = search_path

    requests = os.fdopen(os.dup(0), "rb")
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    pipes = os.dup(1), os.dup(2)
    own_pid = os.getpid()
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    sys.argv = [""]

    streams = {"stdout": sys.stdout, "stderr": sys.stderr}

    def restore_streams():
        for number, name in enumerate(("stdout", "stderr"), 1):
            # First, since a wrapper that is dropped closes what it wraps.
            setattr(sys, name, streams[name])
            os.dup2(pipes[number - 1], number)
            try:
                streams[name].write("")
            except ValueError:
                raw = io.FileIO(number, "w", closefd=False)
                streams[name] = io.TextIOWrapper(raw, "utf-8", "backslashreplace", write_through=True)
                setattr(sys, name, streams[name])

    def notice_new_packages():
        user_site = site.USER_SITE
        if site.ENABLE_USER_SITE and user_site not in sys.path and os.path.isdir(user_site):
            site.addsitedir(user_site)
        importlib.invalidate_caches()

    def run(code, name):
        linecache.cache[name] = (len(code), None, code.splitlines(True), name)
        tree = compile(code, name, "exec", ast.PyCF_ONLY_AST)
        last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
        exec(compile(tree, name, "exec"), vars(main))
        if last:
            sys.displayhook(eval(compile(ast.Expression(last.value), name, "eval"), vars(main)))

    def exit_code_of(folder, code, name):
        try:
            restore_streams()
            os.chdir(folder)
            notice_new_packages()
            run(code, name)
            return 0
        except SystemExit as asked:
            if asked.code is None or isinstance(asked.code, int):
                return (asked.code or 0) % 256
            report = str(asked.code) + "\n"
        except BaseException as error:
            frames = error.__traceback__
            while frames and frames.tb_frame.f_globals is globals():
                frames = frames.tb_next
            report = "".join(traceback.format_exception(type(error), error, frames))
        os.write(pipes[1], report.encode("utf-8", "replace"))
        return 1

    def finish(mark, exit_code):
        # A file that the code has left open may be one of the call's output files.
        kinds = io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom
        files = [value for value in list(vars(main).values()) if type(value) in kinds]
        for stream in [sys.stdout, sys.stderr] + files:
            try:
                stream.flush()
            except Exception:
                pass
        if os.getpid() != own_pid:
            os._exit(exit_code)
        if mark == b"-":
            sys.exit(exit_code)
        for pipe in pipes:
            os.write(pipe, b"\0%s%03d" % (mark, exit_code))

    finish(b"ready", 0)
    for number, line in enumerate(requests, 1):
        mark, *sizes = line.split()
        folder, code = (requests.read(int(size)).decode("utf-8") for size in sizes)
        finish(mark, exit_code_of(folder, code.lstrip("\ufeff"), "<call %d>" % number))


serve()
