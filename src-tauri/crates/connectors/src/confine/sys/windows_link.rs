use std::ffi::OsString;
use std::io;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::io::AsRawHandle;
use std::path::PathBuf;
use std::ptr::{null, null_mut};

use serde::{Deserialize, Serialize};
use windows_sys::Wdk::Storage::FileSystem::{
    FILE_CREATE, FILE_DIRECTORY_FILE, FILE_NON_DIRECTORY_FILE, FILE_OPEN_REPARSE_POINT,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_ATTRIBUTE_DIRECTORY, FILE_BASIC_INFO, FILE_GENERIC_WRITE, FileBasicInfo,
    MAXIMUM_REPARSE_DATA_BUFFER_SIZE,
};
use windows_sys::Win32::System::IO::DeviceIoControl;

use super::windows::{check, open_at, query};
use super::{Dir, Kind};

const FSCTL_SET_REPARSE_POINT: u32 = 0x0009_00a4;
const FSCTL_GET_REPARSE_POINT: u32 = 0x0009_00a8;
const TAG_JUNCTION: u32 = 0xa000_0003;
const TAG_SYMLINK: u32 = 0xa000_000c;

/// All that is needed to make a link or junction again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    directory: bool,
    /// A REPARSE_DATA_BUFFER.
    data: Vec<u8>,
}

impl Link {
    pub fn target(&self) -> Option<PathBuf> {
        let number =
            |at: usize| Some(usize::from(u16::from_le_bytes(*self.data.get(at..)?.first_chunk()?)));
        let names = match u32::from_le_bytes(*self.data.first_chunk()?) {
            TAG_JUNCTION => 16,
            TAG_SYMLINK => 20,
            _ => return None,
        };
        let name = self.data.get(names + number(8)?..)?.get(..number(10)?)?;
        let mut units: Vec<u16> =
            name.as_chunks().0.iter().map(|unit| u16::from_le_bytes(*unit)).collect();
        // NT writes `\??\` where Win32 writes `\\?\`.
        if units.starts_with(&br"\??\".map(u16::from)) {
            units[1] = units[0];
        }
        Some(OsString::from_wide(&units).into())
    }
}

impl Dir {
    pub fn read_link(&self, name: &str) -> io::Result<Link> {
        let entry = self.open_entry(name, 0)?;
        let mut data = vec![0u8; MAXIMUM_REPARSE_DATA_BUFFER_SIZE as usize];
        let mut length = 0;
        // SAFETY: the buffer is as long as is said.
        check(unsafe {
            let (buffer, room) = (data.as_mut_ptr().cast(), data.len() as u32);
            DeviceIoControl(
                entry.as_raw_handle(),
                FSCTL_GET_REPARSE_POINT,
                null(),
                0,
                buffer,
                room,
                &mut length,
                null_mut(),
            )
        })?;
        data.truncate(length as usize);
        let basic: FILE_BASIC_INFO = query(&entry, FileBasicInfo)?;
        Ok(Link { directory: basic.FileAttributes & FILE_ATTRIBUTE_DIRECTORY != 0, data })
    }

    pub fn create_link(&self, name: &str, link: &Link) -> io::Result<()> {
        let kind = if link.directory { FILE_DIRECTORY_FILE } else { FILE_NON_DIRECTORY_FILE };
        let entry = open_at(
            &self.0,
            name,
            FILE_GENERIC_WRITE,
            FILE_CREATE,
            kind | FILE_OPEN_REPARSE_POINT,
        )?;
        // SAFETY: the buffer is as long as is said.
        let linked = check(unsafe {
            let (buffer, length) = (link.data.as_ptr().cast(), link.data.len() as u32);
            DeviceIoControl(
                entry.as_raw_handle(),
                FSCTL_SET_REPARSE_POINT,
                buffer,
                length,
                null_mut(),
                0,
                &mut 0,
                null_mut(),
            )
        });
        drop(entry);
        linked.inspect_err(|_| drop(self.remove(name, Kind::Symlink)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_junction_gives_its_target_in_win32_spelling() {
        let name: Vec<u8> = r"\??\C:\Büro".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let header = [0, 0, 0, name.len() as u16, 0, 0].map(u16::to_le_bytes);
        let data = [&TAG_JUNCTION.to_le_bytes(), header.as_flattened(), &name].concat();
        let link = |data: &[u8]| Link { directory: true, data: data.to_vec() }.target();
        assert_eq!(link(&data), Some(PathBuf::from(r"\\?\C:\Büro")));
        assert_eq!(link(&data[..20]), None);
    }
}
