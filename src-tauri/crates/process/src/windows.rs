use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::process::{ExitStatus, Stdio};
use std::{io, ptr};

use tokio::process::{Child, Command};
use windows_sys::Win32::Foundation::{
    HANDLE, HANDLE_FLAG_INHERIT, INVALID_HANDLE_VALUE, SetHandleInformation,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectBasicAccountingInformation, JobObjectExtendedLimitInformation,
    QueryInformationJobObject, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{CREATE_NO_WINDOW, CREATE_SUSPENDED};

// The standard library does not hand out a child's first thread, and looking it up would list
// every thread of the system.
#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtResumeProcess(process: HANDLE) -> i32;
}

/// A program and its descendants. They end when this is dropped or Hubport dies.
pub struct Tree {
    pub child: Child,
    job: OwnedHandle,
}

/// Nothing leaves a job, so there are no strays.
#[derive(Default)]
pub struct Family(());

impl Family {
    pub fn spawn(&self, command: &mut Command) -> io::Result<Tree> {
        Tree::spawn_with(command, CREATE_NO_WINDOW)
    }

    pub fn end_strays(&self) {}
}

impl Tree {
    /// For a program that writes to Hubport's own console.
    pub fn spawn_attached(command: &mut Command) -> io::Result<Self> {
        Self::spawn_with(command, 0)
    }

    /// Waits for the program itself, not for its descendants.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }

    /// Whether anything of it still runs.
    pub fn is_alive(&mut self) -> bool {
        let mut counts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        // SAFETY: the handle is open, and `counts` has the type and size that its class asks for.
        unsafe {
            QueryInformationJobObject(
                self.job.as_raw_handle(),
                JobObjectBasicAccountingInformation,
                (&raw mut counts).cast(),
                size_of_val(&counts) as u32,
                ptr::null_mut(),
            )
        };
        counts.ActiveProcesses > 0
    }

    /// Returns at once.
    pub fn end(&mut self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) };
    }

    /// For a tree that has ended by itself.
    pub fn release(self) {}

    fn spawn_with(command: &mut Command, flags: u32) -> io::Result<Self> {
        let job = job_that_kills_on_close()?;
        // Suspended, so that it starts nothing before it is in the job.
        let child = command.creation_flags(flags | CREATE_SUSPENDED).kill_on_drop(true).spawn()?;
        let process = child.raw_handle().ok_or(io::ErrorKind::NotFound)?;
        // SAFETY: both handles are open.
        let status = unsafe {
            check(AssignProcessToJobObject(job.as_raw_handle(), process))?;
            NtResumeProcess(process)
        };
        if status < 0 {
            return Err(io::Error::other(format!("it could not be resumed ({status:#x})")));
        }
        Ok(Self { child, job })
    }
}

/// Starts a program that outlives Hubport, and gives its id. Its output goes nowhere.
pub fn spawn_detached(mut command: Command) -> io::Result<u32> {
    // A child inherits these besides its own, and whoever reads them would wait for its end.
    for handle in
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()]
    {
        // SAFETY: a handle that is not open only makes the call fail.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    command.stdout(Stdio::null()).stderr(Stdio::null()).creation_flags(CREATE_NO_WINDOW);
    command.spawn()?.id().ok_or(io::ErrorKind::NotFound.into())
}

pub fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or(1)
}

/// The program shares this console, and so gets Ctrl+C too.
pub fn run_in_foreground(mut command: Command) -> io::Result<ExitStatus> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async { Tree::spawn_attached(&mut command)?.wait().await })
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

/// # Safety
/// `handle` was just returned by Windows, and nothing else closes it.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: as the caller promised.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}
