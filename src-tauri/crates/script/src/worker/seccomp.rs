//! Should a script ever break out of QuickJS, it still cannot open a file or a socket, start a
//! program or signal one.

use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W, c_long, sock_filter};

/// As the kernel's audit interface names it.
const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") { 0xC000_003E } else { 0xC000_00B7 };
// In `seccomp_data`.
const NUMBER_OFFSET: u32 = 0;
const ARCHITECTURE_OFFSET: u32 = 4;

const ALLOWED: &[c_long] = &[
    libc::SYS_read,
    libc::SYS_write,
    libc::SYS_writev,
    libc::SYS_brk,
    libc::SYS_mmap,
    libc::SYS_mremap,
    libc::SYS_munmap,
    libc::SYS_mprotect,
    libc::SYS_madvise,
    libc::SYS_futex,
    libc::SYS_sched_yield,
    libc::SYS_clock_gettime,
    libc::SYS_gettimeofday,
    libc::SYS_getrandom,
    libc::SYS_getpid,
    libc::SYS_gettid,
    libc::SYS_rt_sigaction,
    libc::SYS_rt_sigprocmask,
    libc::SYS_rt_sigreturn,
    libc::SYS_sigaltstack,
    libc::SYS_restart_syscall,
    libc::SYS_exit,
    libc::SYS_exit_group,
];

/// Holds for every thread. It is a second wall, so a kernel without seccomp is no reason to stop.
pub fn forbid_all_but_computing() {
    let step = |code: u32, k: u32, jt, jf| sock_filter { code: code as u16, jt, jf, k };
    let load = |offset| step(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0);
    let verdict = |verdict| step(BPF_RET | BPF_K, verdict, 0, 0);
    let refuse = verdict(libc::SECCOMP_RET_ERRNO | libc::EPERM as u32);
    let is = BPF_JMP | BPF_JEQ | BPF_K;

    let mut steps = vec![load(ARCHITECTURE_OFFSET), step(is, ARCHITECTURE, 1, 0), refuse];
    steps.push(load(NUMBER_OFFSET));
    for &number in ALLOWED {
        steps.extend([step(is, number as u32, 0, 1), verdict(libc::SECCOMP_RET_ALLOW)]);
    }
    steps.push(refuse);
    let program = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };

    // SAFETY: `tm` is plain numbers and a pointer that may be null, and all that the calls are
    // given outlives them.
    unsafe {
        // The first use of local time reads the zone's file.
        libc::localtime_r(&0, &mut std::mem::zeroed::<libc::tm>());
        libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1 as c_long, 0 as c_long, 0 as c_long, 0 as c_long);
        let (mode, flags) = (libc::SECCOMP_SET_MODE_FILTER, libc::SECCOMP_FILTER_FLAG_TSYNC);
        libc::syscall(libc::SYS_seccomp, c_long::from(mode), flags, &raw const program);
    }
}
