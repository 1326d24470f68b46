use std::ffi::c_void;
use std::fs::{self, File};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::{io, mem, ptr, slice};

use tokio::net::windows::named_pipe::{NamedPipeServer, ServerOptions};
use windows_sys::Win32::Foundation::{HANDLE, LocalFree};
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, GetSecurityInfo,
    SDDL_REVISION_1, SE_KERNEL_OBJECT,
};
use windows_sys::Win32::Security::{
    GetTokenInformation, OWNER_SECURITY_INFORMATION, PSID, SECURITY_ATTRIBUTES, TOKEN_USER,
    TokenUser,
};
use windows_sys::Win32::Storage::FileSystem::SECURITY_IDENTIFICATION;

use crate::Home;
use crate::home::short_hash;
use crate::process::check;

const BUFFER_BYTES: u32 = 256 * 1024;
/// What `GetCurrentProcessToken` returns; it is an inline function with no export.
const PROCESS_TOKEN: HANDLE = -4isize as HANDLE;

pub type Connection = File;
pub type Stream = NamedPipeServer;

pub struct Listener {
    name: String,
    /// Access for this user alone, in SDDL, ending in NUL.
    access: Vec<u16>,
    next: NamedPipeServer,
}

/// Fails while all instances of the pipe are busy; the caller tries again.
pub fn connect(home: &Home) -> io::Result<Connection> {
    let pipe = File::options()
        .read(true)
        .write(true)
        .security_qos_flags(SECURITY_IDENTIFICATION)
        .open(pipe_name(home)?)?;
    // Pipe names are shared by all users of the machine, and anyone may take a free one.
    if owner(&pipe)? != current_user()? {
        return Err(io::Error::other("Hubport's pipe belongs to another user"));
    }
    Ok(pipe)
}

impl Listener {
    pub fn bind(home: &Home) -> io::Result<Self> {
        let name = pipe_name(home)?;
        let user = current_user()?;
        let access: Vec<u16> = format!("O:{user}D:P(A;;GA;;;{user})\0").encode_utf16().collect();
        Ok(Self { next: create(&name, &access, true)?, name, access })
    }

    pub async fn accept(&mut self) -> io::Result<Stream> {
        let connected = self.next.connect().await;
        let stream = mem::replace(&mut self.next, create(&self.name, &self.access, false)?);
        connected.map(|()| stream)
    }
}

/// One name for every spelling of the data folder, as for the lock in it.
fn pipe_name(home: &Home) -> io::Result<String> {
    let data = fs::canonicalize(home.data()).unwrap_or_else(|_| home.data().to_owned());
    let place = format!("{} {}", current_user()?, data.display()).to_lowercase();
    Ok(format!(r"\\.\pipe\hubport-{}", short_hash(place.as_bytes())))
}

fn create(name: &str, access: &[u16], first: bool) -> io::Result<NamedPipeServer> {
    let mut descriptor = Allocation(ptr::null_mut());
    // SAFETY: `access` ends in NUL, and the descriptor is freed by its `Allocation`.
    check(unsafe {
        ConvertStringSecurityDescriptorToSecurityDescriptorW(
            access.as_ptr(),
            SDDL_REVISION_1,
            &mut descriptor.0,
            ptr::null_mut(),
        )
    })?;
    let mut attributes = SECURITY_ATTRIBUTES {
        nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
        lpSecurityDescriptor: descriptor.0,
        bInheritHandle: 0,
    };
    let mut options = ServerOptions::new();
    options
        .first_pipe_instance(first)
        .reject_remote_clients(true)
        .in_buffer_size(BUFFER_BYTES)
        .out_buffer_size(BUFFER_BYTES);
    // SAFETY: `attributes` and its descriptor are valid until the call returns.
    unsafe { options.create_with_security_attributes_raw(name, (&raw mut attributes).cast()) }
}

fn current_user() -> io::Result<String> {
    // Aligned for `TOKEN_USER`, with room for the longest SID (68 bytes) behind it.
    let mut buffer = [0usize; 32];
    let mut length = size_of_val(&buffer) as u32;
    // SAFETY: the buffer is as long as stated; on success it starts with a `TOKEN_USER` whose SID lies in it.
    unsafe {
        let start = buffer.as_mut_ptr();
        check(GetTokenInformation(PROCESS_TOKEN, TokenUser, start.cast(), length, &mut length))?;
        sid_text((*start.cast::<TOKEN_USER>()).User.Sid)
    }
}

fn owner(pipe: &File) -> io::Result<String> {
    let mut owner = ptr::null_mut();
    let mut descriptor = Allocation(ptr::null_mut());
    // SAFETY: the handle is open, and `owner` points into the descriptor, which outlives its use.
    unsafe {
        match GetSecurityInfo(
            pipe.as_raw_handle(),
            SE_KERNEL_OBJECT,
            OWNER_SECURITY_INFORMATION,
            &mut owner,
            ptr::null_mut(),
            ptr::null_mut(),
            ptr::null_mut(),
            &mut descriptor.0,
        ) {
            0 => sid_text(owner),
            code => Err(io::Error::from_raw_os_error(code as i32)),
        }
    }
}

/// # Safety
/// `sid` is null or points to a valid SID.
unsafe fn sid_text(sid: PSID) -> io::Result<String> {
    let mut text = ptr::null_mut();
    // SAFETY: on success `text` is a string that ends in NUL and is ours to free.
    unsafe {
        check(ConvertSidToStringSidW(sid, &mut text))?;
        let _allocation = Allocation(text.cast());
        let length = (0..).take_while(|&at| *text.add(at) != 0).count();
        Ok(String::from_utf16_lossy(slice::from_raw_parts(text, length)))
    }
}

/// Memory that Windows allocated for the caller.
struct Allocation(*mut c_void);

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the pointer is null or came from `LocalAlloc`, and is freed once.
        unsafe { LocalFree(self.0) };
    }
}
