//! Win32 has no calls relative to a folder handle, so these are NT's own. They never turn a handle
//! back into a path, and so work the same on UNC paths, mapped drives and past 260 characters.

use std::fs::{File, OpenOptions};
use std::io;
use std::mem::{offset_of, size_of};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle};
use std::path::Path;
use std::ptr::{null, null_mut};

use windows_sys::Wdk::Foundation::OBJECT_ATTRIBUTES;
use windows_sys::Wdk::Storage::FileSystem::{
    FILE_CREATE, FILE_DIRECTORY_FILE, FILE_NON_DIRECTORY_FILE, FILE_OPEN, FILE_OPEN_REPARSE_POINT,
    FILE_RENAME_INFORMATION, FILE_SYNCHRONOUS_IO_NONALERT, FileFsDeviceInformation,
    FileRenameInformation, NtCreateFile, NtQueryVolumeInformationFile, NtSetInformationFile,
};
use windows_sys::Win32::Foundation::{
    ERROR_FILE_NOT_FOUND, ERROR_LOCK_VIOLATION, ERROR_NO_MORE_FILES, ERROR_SHARING_VIOLATION,
    ERROR_USER_MAPPED_FILE, NTSTATUS, OBJ_CASE_INSENSITIVE, RtlNtStatusToDosError, UNICODE_STRING,
};
use windows_sys::Win32::Storage::FileSystem::*;
use windows_sys::Win32::System::IO::IO_STATUS_BLOCK;
use windows_sys::Win32::System::Threading::{
    GetCurrentThread, SetThreadPriority, THREAD_MODE_BACKGROUND_BEGIN,
};

use super::{Dir, Kind, Listed, Open, Stat};

const LIST: u32 = FILE_LIST_DIRECTORY | FILE_READ_ATTRIBUTES;
const SHARE_ALL: u32 = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
/// Set in the tags of links and junctions, but not of cloud or deduplicated files.
const NAME_SURROGATE: u32 = 0x2000_0000;
const FILE_REMOTE_DEVICE: u32 = 0x10;
/// From 1601 to 1970, in Windows' units of 100 ns.
const UNIX_EPOCH_TICKS: i64 = 116_444_736_000_000_000;

impl Dir {
    /// The one way in by path. It follows links.
    pub fn open_ambient(path: &Path) -> io::Result<Dir> {
        let file = OpenOptions::new()
            .access_mode(LIST | SYNCHRONIZE)
            .share_mode(SHARE_ALL)
            .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
            .open(path)?;
        if Stat::of(&file)?.kind == Kind::File {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        Ok(Dir(file))
    }

    pub fn open_dir(&self, name: &str) -> io::Result<Dir> {
        self.open_content(name, LIST, FILE_DIRECTORY_FILE).map(Dir)
    }

    pub fn open_any(&self, name: &str, how: Open) -> io::Result<File> {
        let both = FILE_GENERIC_READ | FILE_GENERIC_WRITE;
        let access = match how {
            Open::Read => FILE_GENERIC_READ,
            Open::Write => both,
            Open::Append => both & !FILE_WRITE_DATA,
            Open::Create | Open::CreatePrivate => {
                return open_at(
                    &self.0,
                    name,
                    both,
                    FILE_CREATE,
                    FILE_NON_DIRECTORY_FILE | FILE_OPEN_REPARSE_POINT,
                );
            }
        };
        self.open_content(name, access, FILE_NON_DIRECTORY_FILE)
    }

    pub fn stat(&self, name: &str) -> io::Result<Stat> {
        Stat::of(&self.open_entry(name, 0)?)
    }

    /// Reads through the handle's own position, so a `Dir` is listed once.
    pub fn list(&self, mut each: impl FnMut(Listed) -> io::Result<()>) -> io::Result<()> {
        let mut buffer = vec![0u64; 8 << 10];
        loop {
            // SAFETY: the buffer is aligned, and as long as is said.
            let filled = check(unsafe {
                let length = size_of_val(&buffer[..]) as u32;
                GetFileInformationByHandleEx(
                    self.0.as_raw_handle(),
                    FileFullDirectoryInfo,
                    buffer.as_mut_ptr().cast(),
                    length,
                )
            });
            match filled {
                Err(error) if has_code(&error, &[ERROR_NO_MORE_FILES, ERROR_FILE_NOT_FOUND]) => {
                    return Ok(());
                }
                filled => filled?,
            }
            let mut at = buffer.as_ptr().cast::<u8>();
            loop {
                // SAFETY: the system wrote a chain of records, each followed by its name. Some
                // drivers do not align them.
                let (record, name) = unsafe {
                    let record = at.cast::<FILE_FULL_DIR_INFO>().read_unaligned();
                    let units = at.add(offset_of!(FILE_FULL_DIR_INFO, FileName)).cast::<u16>();
                    let name = (0..record.FileNameLength as usize / 2)
                        .map(|index| units.add(index).read_unaligned());
                    (record, char::decode_utf16(name).collect::<Result<String, _>>().ok())
                };
                if !matches!(name.as_deref(), Some("." | "..")) {
                    // A listing gives the reparse tag in place of the size of the extended attributes.
                    let stat = convert(
                        record.FileAttributes,
                        record.EaSize,
                        record.EndOfFile as u64,
                        record.LastWriteTime,
                        record.ChangeTime,
                    );
                    each(Listed { name: name.as_deref(), kind: stat.kind, stat: Some(stat) })?;
                }
                if record.NextEntryOffset == 0 {
                    break;
                }
                // SAFETY: the offset leads to the next record in the same buffer.
                at = unsafe { at.add(record.NextEntryOffset as usize) };
            }
        }
    }

    /// A second handle with a position of its own.
    pub fn reopen(&self) -> io::Result<Dir> {
        open_at(&self.0, "", LIST, FILE_OPEN, FILE_DIRECTORY_FILE).map(Dir)
    }

    pub fn create_dir(&self, name: &str) -> io::Result<()> {
        open_at(&self.0, name, LIST, FILE_CREATE, FILE_DIRECTORY_FILE | FILE_OPEN_REPARSE_POINT)
            .map(drop)
    }

    /// Removes a file, a link or an empty folder.
    pub fn remove(&self, name: &str, _: Kind) -> io::Result<()> {
        let entry = self.open_entry(name, DELETE)?;
        let basic: FILE_BASIC_INFO = query(&entry, FileBasicInfo)?;
        if basic.FileAttributes & FILE_ATTRIBUTE_READONLY != 0 {
            let writable =
                FILE_BASIC_INFO { FileAttributes: FILE_ATTRIBUTE_NORMAL, ..Default::default() };
            set(&self.open_entry(name, FILE_WRITE_ATTRIBUTES)?, FileBasicInfo, &writable)?;
        }
        set(&entry, FileDispositionInfo, &FILE_DISPOSITION_INFO { DeleteFile: true })
    }

    pub fn rename(&self, name: &str, to: &Dir, to_name: &str, replace: bool) -> io::Result<()> {
        let entry = self.open_entry(name, DELETE)?;
        let units: Vec<u16> = to_name.encode_utf16().collect();
        let length = size_of::<FILE_RENAME_INFORMATION>() + size_of_val(&units[..]);
        let mut buffer = vec![0u64; length.div_ceil(8)];
        let request = buffer.as_mut_ptr().cast::<FILE_RENAME_INFORMATION>();
        // SAFETY: the zeroed buffer is aligned and has room for the record and the name behind it.
        let renamed = check_status(unsafe {
            (*request).Anonymous.ReplaceIfExists = replace;
            (*request).RootDirectory = to.0.as_raw_handle();
            (*request).FileNameLength = size_of_val(&units[..]) as u32;
            units
                .as_ptr()
                .copy_to_nonoverlapping((&raw mut (*request).FileName).cast(), units.len());
            let mut status = IO_STATUS_BLOCK::default();
            NtSetInformationFile(
                entry.as_raw_handle(),
                &mut status,
                request.cast(),
                length as u32,
                FileRenameInformation,
            )
        });
        match renamed {
            // The entry was opened for deletion, so what denies it now is a handle on the target
            // or on something inside.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                Err(io::Error::from_raw_os_error(ERROR_SHARING_VIOLATION as i32))
            }
            renamed => renamed,
        }
    }

    /// NTFS journals renames and removals by itself.
    pub fn flush(&self) {}

    /// Whether other machines can change it without this one being told.
    pub fn is_remote(&self) -> bool {
        let mut type_and_characteristics = [0u32; 2];
        // SAFETY: the array has the layout of FILE_FS_DEVICE_INFORMATION.
        let known = check_status(unsafe {
            let mut status = IO_STATUS_BLOCK::default();
            let device = type_and_characteristics.as_mut_ptr().cast();
            NtQueryVolumeInformationFile(
                self.0.as_raw_handle(),
                &mut status,
                device,
                8,
                FileFsDeviceInformation,
            )
        });
        known.is_err() || type_and_characteristics[1] & FILE_REMOTE_DEVICE != 0
    }

    /// Opens the entry itself, even if it is a link or a cloud placeholder.
    pub(super) fn open_entry(&self, name: &str, access: u32) -> io::Result<File> {
        open_at(&self.0, name, access, FILE_OPEN, FILE_OPEN_REPARSE_POINT)
    }

    fn open_content(&self, name: &str, access: u32, options: u32) -> io::Result<File> {
        let entry = open_at(&self.0, name, access, FILE_OPEN, options | FILE_OPEN_REPARSE_POINT)?;
        let basic: FILE_BASIC_INFO = query(&entry, FileBasicInfo)?;
        if basic.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT == 0 {
            return Ok(entry);
        }
        // Cloud and deduplicated files give their content only when opened through their driver.
        let stat = Stat::of(&entry)?;
        if stat.kind != Kind::Symlink {
            let content = open_at(&entry, "", access, FILE_OPEN, options)?;
            let reopened = Stat::of(&content)?;
            if (reopened.device, reopened.inode) == (stat.device, stat.inode) {
                return Ok(content);
            }
        }
        Err(io::Error::other("it is a link"))
    }
}

impl Stat {
    pub fn of(file: &File) -> io::Result<Stat> {
        let basic: FILE_BASIC_INFO = query(file, FileBasicInfo)?;
        let mut handle = BY_HANDLE_FILE_INFORMATION::default();
        // SAFETY: the handle is open and the record is writable.
        check(unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut handle) })?;
        let tag = match basic.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT {
            0 => 0,
            _ => query::<FILE_ATTRIBUTE_TAG_INFO>(file, FileAttributeTagInfo)?.ReparseTag,
        };
        let join = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let size = join(handle.nFileSizeHigh, handle.nFileSizeLow);
        Ok(Stat {
            device: handle.dwVolumeSerialNumber.into(),
            inode: join(handle.nFileIndexHigh, handle.nFileIndexLow),
            hard_links: handle.nNumberOfLinks.into(),
            ..convert(basic.FileAttributes, tag, size, basic.LastWriteTime, basic.ChangeTime)
        })
    }
}

pub fn is_in_use(error: &io::Error) -> bool {
    has_code(error, &[ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION, ERROR_USER_MAPPED_FILE])
}

pub fn lower_thread_priority() {
    // SAFETY: the pseudo handle of the current thread is always valid.
    unsafe { SetThreadPriority(GetCurrentThread(), THREAD_MODE_BACKGROUND_BEGIN) };
}

/// An empty name opens `parent` itself again.
pub(super) fn open_at(
    parent: &File,
    name: &str,
    access: u32,
    disposition: u32,
    options: u32,
) -> io::Result<File> {
    let mut units: Vec<u16> = name.encode_utf16().collect();
    let length =
        u16::try_from(size_of_val(&units[..])).map_err(|_| io::ErrorKind::InvalidFilename)?;
    let name = UNICODE_STRING { Length: length, MaximumLength: length, Buffer: units.as_mut_ptr() };
    let object = OBJECT_ATTRIBUTES {
        Length: size_of::<OBJECT_ATTRIBUTES>() as u32,
        RootDirectory: parent.as_raw_handle(),
        ObjectName: &name,
        Attributes: OBJ_CASE_INSENSITIVE,
        ..Default::default()
    };
    let access = access | FILE_READ_ATTRIBUTES | SYNCHRONIZE;
    let options = options | FILE_SYNCHRONOUS_IO_NONALERT;
    let (mut handle, mut status) = (null_mut(), IO_STATUS_BLOCK::default());
    // SAFETY: every pointer outlives the call, and on success the handle is ours alone.
    unsafe {
        check_status(NtCreateFile(
            &mut handle,
            access,
            &object,
            &mut status,
            null(),
            FILE_ATTRIBUTE_NORMAL,
            SHARE_ALL,
            disposition,
            options,
            null(),
            0,
        ))?;
        Ok(File::from_raw_handle(handle))
    }
}

/// `T` must be the record of `class`.
pub(super) fn query<T: Default>(file: &File, class: FILE_INFO_BY_HANDLE_CLASS) -> io::Result<T> {
    let mut record = T::default();
    // SAFETY: the system writes no more than the length given.
    check(unsafe {
        GetFileInformationByHandleEx(
            file.as_raw_handle(),
            class,
            (&raw mut record).cast(),
            size_of::<T>() as u32,
        )
    })?;
    Ok(record)
}

pub(super) fn set<T>(file: &File, class: FILE_INFO_BY_HANDLE_CLASS, record: &T) -> io::Result<()> {
    // SAFETY: the system reads no more than the length given.
    check(unsafe {
        SetFileInformationByHandle(
            file.as_raw_handle(),
            class,
            std::ptr::from_ref(record).cast(),
            size_of::<T>() as u32,
        )
    })
}

pub(super) fn check(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

fn check_status(status: NTSTATUS) -> io::Result<()> {
    if status >= 0 {
        return Ok(());
    }
    // SAFETY: it only maps one number to another.
    Err(io::Error::from_raw_os_error(unsafe { RtlNtStatusToDosError(status) } as i32))
}

fn has_code(error: &io::Error, codes: &[u32]) -> bool {
    error.raw_os_error().is_some_and(|code| codes.contains(&(code as u32)))
}

fn convert(attributes: u32, tag: u32, size: u64, modified: i64, changed: i64) -> Stat {
    let has = |flags: u32| attributes & flags != 0;
    let nanoseconds = |ticks: i64| ticks.saturating_sub(UNIX_EPOCH_TICKS).saturating_mul(100);
    let kind = if has(FILE_ATTRIBUTE_REPARSE_POINT) && tag & NAME_SURROGATE != 0 {
        Kind::Symlink
    } else if has(FILE_ATTRIBUTE_DIRECTORY) {
        Kind::Directory
    } else {
        Kind::File
    };
    Stat {
        kind,
        size,
        modified: nanoseconds(modified),
        // FAT keeps no time of change.
        changed: nanoseconds(if changed == 0 { modified } else { changed }),
        device: 0,
        inode: 0,
        hard_links: 1,
        online_only: has(FILE_ATTRIBUTE_OFFLINE
            | FILE_ATTRIBUTE_RECALL_ON_OPEN
            | FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS),
        hidden: has(FILE_ATTRIBUTE_HIDDEN),
        write_protected: kind == Kind::File && has(FILE_ATTRIBUTE_READONLY),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn junctions_are_links_and_cloud_files_are_not() {
        let (junction, cloud) = (0xa000_0003, 0x9000_601a);
        let reparse =
            |attributes, tag| convert(FILE_ATTRIBUTE_REPARSE_POINT | attributes, tag, 0, 1, 1);
        assert_eq!(reparse(FILE_ATTRIBUTE_DIRECTORY, junction).kind, Kind::Symlink);
        assert_eq!(reparse(FILE_ATTRIBUTE_DIRECTORY, cloud).kind, Kind::Directory);
        let placeholder = reparse(FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS, cloud);
        assert_eq!((placeholder.kind, placeholder.online_only), (Kind::File, true));
        assert!(!reparse(FILE_ATTRIBUTE_ARCHIVE, cloud).online_only);
    }
}
