use std::fs::File;
use std::io;
use std::os::windows::io::AsRawHandle;
use std::ptr::null_mut;

use serde::{Deserialize, Serialize};
use windows_sys::Wdk::Storage::FileSystem::{FILE_OPEN, FILE_OPEN_REPARSE_POINT};
use windows_sys::Win32::Foundation::ERROR_MORE_DATA;
use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, GROUP_SECURITY_INFORMATION, GetKernelObjectSecurity,
    OWNER_SECURITY_INFORMATION, SE_DACL_AUTO_INHERIT_REQ, SE_DACL_AUTO_INHERITED,
    SetKernelObjectSecurity,
};
use windows_sys::Win32::Storage::FileSystem::*;

use super::windows::{check, open_at, query, set};

const SETTABLE: u32 = FILE_ATTRIBUTE_READONLY
    | FILE_ATTRIBUTE_HIDDEN
    | FILE_ATTRIBUTE_SYSTEM
    | FILE_ATTRIBUTE_ARCHIVE
    | FILE_ATTRIBUTE_NOT_CONTENT_INDEXED;

/// What a file carries besides its content and its modification time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attributes {
    flags: u32,
    created: i64,
    /// Self-relative security descriptors; empty on a drive that has none.
    access_list: Vec<u8>,
    owner: Vec<u8>,
}

impl Attributes {
    pub fn read(file: &File) -> io::Result<Attributes> {
        let basic: FILE_BASIC_INFO = query(file, FileBasicInfo)?;
        Ok(Attributes {
            flags: basic.FileAttributes & SETTABLE,
            created: basic.CreationTime,
            access_list: security(file, DACL_SECURITY_INFORMATION),
            owner: security(file, OWNER_SECURITY_INFORMATION | GROUP_SECURITY_INFORMATION),
        })
    }

    /// A copy inherits from the folder that it lands in, as in Explorer.
    pub fn for_copy(_: &File) -> io::Result<Option<Attributes>> {
        Ok(None)
    }

    /// Whether a new file with these attributes can stand in for `file`. It cannot carry further
    /// data streams, such as the mark of a download, nor encryption or a tie to the cloud.
    pub fn are_all_of(file: &File) -> bool {
        let tied = FILE_ATTRIBUTE_ENCRYPTED | FILE_ATTRIBUTE_REPARSE_POINT;
        let plain = query::<FILE_BASIC_INFO>(file, FileBasicInfo)
            .is_ok_and(|basic| basic.FileAttributes & tied == 0);
        // Room for two records, of which the first starts with the offset of the second.
        let several_streams = match query::<[u64; 32]>(file, FileStreamInfo) {
            Ok(streams) => streams[0] as u32 != 0,
            Err(error) => error.raw_os_error() == Some(ERROR_MORE_DATA as i32),
        };
        plain && !several_streams
    }

    /// Sets all that it can, and fails if anything was left out.
    pub fn apply(&self, file: &File) -> io::Result<()> {
        let basic = FILE_BASIC_INFO {
            CreationTime: self.created,
            FileAttributes: if self.flags == 0 { FILE_ATTRIBUTE_NORMAL } else { self.flags },
            ..Default::default()
        };
        let owner = set_security(
            file,
            WRITE_OWNER,
            OWNER_SECURITY_INFORMATION | GROUP_SECURITY_INFORMATION,
            &self.owner,
        );
        let flags =
            reopen(file, FILE_WRITE_ATTRIBUTES).and_then(|file| set(&file, FileBasicInfo, &basic));
        set_security(file, WRITE_DAC, DACL_SECURITY_INFORMATION, &self.access_list)
            .and(owner)
            .and(flags)
    }
}

fn reopen(file: &File, access: u32) -> io::Result<File> {
    open_at(file, "", access, FILE_OPEN, FILE_OPEN_REPARSE_POINT)
}

fn security(file: &File, parts: u32) -> Vec<u8> {
    let Ok(file) = reopen(file, READ_CONTROL) else { return Vec::new() };
    let mut length = 0;
    // SAFETY: the first call only asks for the length, and the second gets a buffer of it.
    unsafe {
        GetKernelObjectSecurity(file.as_raw_handle(), parts, null_mut(), 0, &mut length);
        let mut descriptor = vec![0u8; length as usize];
        let read = GetKernelObjectSecurity(
            file.as_raw_handle(),
            parts,
            descriptor.as_mut_ptr().cast(),
            length,
            &mut length,
        );
        if read == 0 { Vec::new() } else { descriptor }
    }
}

fn set_security(file: &File, right: u32, parts: u32, descriptor: &[u8]) -> io::Result<()> {
    if descriptor.len() < 4 || security(file, parts) == descriptor {
        return Ok(());
    }
    let mut descriptor = descriptor.to_vec();
    // Windows drops the mark of inheritance unless it is asked for again.
    let control = u16::from_le_bytes([descriptor[2], descriptor[3]]);
    if control & SE_DACL_AUTO_INHERITED != 0 {
        descriptor[2..4].copy_from_slice(&(control | SE_DACL_AUTO_INHERIT_REQ).to_le_bytes());
    }
    let file = reopen(file, right)?;
    // SAFETY: the descriptor is one that the system gave us.
    check(unsafe {
        SetKernelObjectSecurity(file.as_raw_handle(), parts, descriptor.as_mut_ptr().cast())
    })
}
