use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::fs::{File, FileTimes};
use std::io;
use std::os::fd::AsRawFd;
use std::os::macos::fs::FileTimesExt;
use std::time::SystemTime;

use rustix::fs::{self, FileType};

const MNT_LOCAL: u32 = 0x1000;
const SF_DATALESS: u32 = 0x4000_0000;
const ACL_TYPE_EXTENDED: c_int = 0x100;
const QOS_CLASS_UTILITY: c_uint = 0x11;

unsafe extern "C" {
    safe fn acl_get_fd_np(fd: c_int, kind: c_int) -> *mut c_void;
    fn acl_set_fd_np(fd: c_int, acl: *mut c_void, kind: c_int) -> c_int;
    fn acl_to_text(acl: *mut c_void, length: *mut isize) -> *mut c_char;
    fn acl_from_text(text: *const c_char) -> *mut c_void;
    safe fn acl_init(count: c_int) -> *mut c_void;
    fn acl_free(object: *mut c_void) -> c_int;
    safe fn pthread_set_qos_class_self_np(class: c_uint, relative_priority: c_int) -> c_int;
}

pub fn read_dir(
    dir: &File,
    mut each: impl FnMut(&CStr, FileType) -> io::Result<()>,
) -> io::Result<()> {
    for entry in fs::Dir::read_from(dir)? {
        let entry = entry?;
        each(entry.file_name(), entry.file_type())?;
    }
    Ok(())
}

pub fn is_remote(drive: &fs::StatFs) -> bool {
    drive.f_flags & MNT_LOCAL == 0
}

pub fn is_online_only(stat: &fs::Stat) -> bool {
    stat.st_flags & SF_DATALESS != 0
}

pub fn lower_thread_priority() {
    pthread_set_qos_class_self_np(QOS_CLASS_UTILITY, 0);
}

/// What macOS keeps outside the mode and the extended attributes.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Extras {
    created: Option<SystemTime>,
    access_list: Option<CString>,
}

impl Extras {
    pub fn read(file: &File) -> io::Result<Extras> {
        Ok(Extras { created: file.metadata()?.created().ok(), access_list: access_list(file) })
    }

    pub fn apply(&self, file: &File) -> io::Result<()> {
        if let Some(created) = self.created {
            file.set_times(FileTimes::new().set_created(created))?;
        }
        if access_list(file) == self.access_list {
            return Ok(());
        }
        // SAFETY: the text ends in NUL, and the list is freed once, after its last use.
        unsafe {
            let list = self
                .access_list
                .as_ref()
                .map_or_else(|| acl_init(0), |text| acl_from_text(text.as_ptr()));
            if list.is_null() {
                return Err(io::Error::last_os_error());
            }
            let failed = acl_set_fd_np(file.as_raw_fd(), list, ACL_TYPE_EXTENDED) != 0;
            let outcome = if failed { Err(io::Error::last_os_error()) } else { Ok(()) };
            acl_free(list);
            outcome
        }
    }
}

fn access_list(file: &File) -> Option<CString> {
    let list = acl_get_fd_np(file.as_raw_fd(), ACL_TYPE_EXTENDED);
    if list.is_null() {
        return None;
    }
    // SAFETY: both pointers come from the system, are checked for null and are freed once.
    unsafe {
        let text = acl_to_text(list, std::ptr::null_mut());
        acl_free(list);
        if text.is_null() {
            return None;
        }
        let owned = CStr::from_ptr(text).to_owned();
        acl_free(text.cast());
        Some(owned)
    }
}
