use std::ffi::OsString;
use std::os::windows::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::{env, ptr};

use windows_sys::Win32::System::Registry::{
    HKEY, HKEY_CURRENT_USER, HKEY_LOCAL_MACHINE, RRF_RT_REG_SZ, RegGetValueW,
};
use windows_sys::core::PCWSTR;
use windows_sys::w;

/// Fixed, because an inherited `PATHEXT` is sometimes broken.
pub const EXTENSIONS: [&str; 4] = [".exe", ".cmd", ".bat", ".com"];

pub fn is_program(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    path.is_absolute()
        && EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(&known[1..]))
        && path.is_file()
}

/// An installer adds its folder to `PATH` in the registry, which running programs do not see.
pub async fn login_path() -> Vec<PathBuf> {
    let machine = w!(r"SYSTEM\CurrentControlSet\Control\Session Manager\Environment");
    [saved_path(HKEY_LOCAL_MACHINE, machine), saved_path(HKEY_CURRENT_USER, w!("Environment"))]
        .concat()
}

fn saved_path(root: HKEY, key: PCWSTR) -> Vec<PathBuf> {
    // The longest value that a variable can have.
    let mut value = vec![0u16; 32 * 1024];
    let mut bytes = size_of_val(value.as_slice()) as u32;
    let buffer = value.as_mut_ptr().cast();
    // SAFETY: both names end in NUL, and the buffer is as long as stated.
    let code = unsafe {
        RegGetValueW(root, key, w!("Path"), RRF_RT_REG_SZ, ptr::null_mut(), buffer, &mut bytes)
    };
    let text = value.split(|&unit| unit == 0).next().filter(|_| code == 0).unwrap_or_default();
    env::split_paths(&OsString::from_wide(text)).filter(|folder| folder.is_absolute()).collect()
}
