use std::ffi::CStr;
use std::fs::File;
use std::io;
use std::mem::MaybeUninit;

use rustix::fs::{self, FileType, RawDir};

/// NFS, SMB, CIFS, SMB2, FUSE, 9P, Ceph, both AFS clients, Coda, Lustre, GFS2, OCFS2, VirtualBox.
const REMOTE_FILESYSTEMS: [u32; 14] = [
    0x6969,
    0x517b,
    0xff53_4d42,
    0xfe53_4d42,
    0x6573_5546,
    0x0102_1997,
    0x00c3_6400,
    0x5346_414f,
    0x6b41_4653,
    0x7375_7245,
    0x0bd0_0bd0,
    0x0116_1970,
    0x7461_636f,
    0x786f_4256,
];

pub fn read_dir(
    dir: &File,
    mut each: impl FnMut(&CStr, FileType) -> io::Result<()>,
) -> io::Result<()> {
    let mut buffer = Vec::<u8>::with_capacity(32 << 10);
    let buffer: &mut [MaybeUninit<u8>] = buffer.spare_capacity_mut();
    let mut entries = RawDir::new(dir, buffer);
    while let Some(entry) = entries.next() {
        let entry = entry?;
        each(entry.file_name(), entry.file_type())?;
    }
    Ok(())
}

pub fn is_remote(drive: &fs::StatFs) -> bool {
    REMOTE_FILESYSTEMS.contains(&(drive.f_type as u32))
}

pub fn is_online_only(_: &fs::Stat) -> bool {
    false
}

pub fn lower_thread_priority() {
    let _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), 10);
}

/// Linux keeps access lists in extended attributes and lets nobody set a creation time.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Extras {}

impl Extras {
    pub fn read(_: &File) -> io::Result<Extras> {
        Ok(Extras {})
    }

    pub fn apply(&self, _: &File) -> io::Result<()> {
        Ok(())
    }
}
