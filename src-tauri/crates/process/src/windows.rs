use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::process::ExitStatus;
use std::{io, ptr};

use tokio::process::{Child, Command};
use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NO_WINDOW, CREATE_SUSPENDED, OpenThread, ResumeThread, THREAD_SUSPEND_RESUME,
};

/// A program and its descendants. They end when this is dropped or the engine dies.
pub struct Tree {
    pub child: Child,
    _job: OwnedHandle,
}

impl Tree {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        Self::spawn_with(command, CREATE_NO_WINDOW)
    }

    /// Waits for the program itself, not for its descendants.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }

    fn spawn_with(command: &mut Command, flags: u32) -> io::Result<Self> {
        let job = job_that_kills_on_close()?;
        // Suspended, so that it starts nothing before it is in the job.
        let child = command.creation_flags(flags | CREATE_SUSPENDED).kill_on_drop(true).spawn()?;
        let (process, id) = child.raw_handle().zip(child.id()).ok_or(io::ErrorKind::NotFound)?;
        // SAFETY: both handles are open.
        check(unsafe { AssignProcessToJobObject(job.as_raw_handle(), process) })?;
        resume(id)?;
        Ok(Self { child, _job: job })
    }
}

/// The program shares this console, and so gets Ctrl+C too.
pub fn run_in_foreground(mut command: Command) -> io::Result<ExitStatus> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async { Tree::spawn_with(&mut command, 0)?.wait().await })
}

/// Turns the `BOOL` of a Windows call into a result.
pub fn check(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

fn job_that_kills_on_close() -> io::Result<OwnedHandle> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    // SAFETY: the handle is new, and `limits` has the type and size that its class asks for.
    unsafe {
        let job = own(CreateJobObjectW(ptr::null(), ptr::null()))?;
        check(SetInformationJobObject(
            job.as_raw_handle(),
            JobObjectExtendedLimitInformation,
            (&raw const limits).cast(),
            size_of_val(&limits) as u32,
        ))?;
        Ok(job)
    }
}

/// The standard library does not hand out a child's first thread, so it is looked up.
fn resume(process_id: u32) -> io::Result<()> {
    let mut entry =
        THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..Default::default() };
    // SAFETY: the handles are new and stay open while used, and `entry` states its size.
    unsafe {
        let threads = own(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0))?;
        let mut more = Thread32First(threads.as_raw_handle(), &mut entry);
        while more != 0 {
            if entry.th32OwnerProcessID == process_id {
                let thread = own(OpenThread(THREAD_SUSPEND_RESUME, 0, entry.th32ThreadID))?;
                ResumeThread(thread.as_raw_handle());
            }
            more = Thread32Next(threads.as_raw_handle(), &mut entry);
        }
    }
    Ok(())
}

/// # Safety
/// `handle` was just returned by Windows, and nothing else closes it.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: as the caller promised.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}
