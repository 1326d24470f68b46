//! The system calls that would reach past the sandbox's namespaces, as a classic BPF program.

use std::io;

use libc::{BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_LD, BPF_RET, BPF_W};

/// Offsets in the kernel's `seccomp_data`. Those of the arguments are of their low halves.
const NUMBER: u32 = 0;
const ARCHITECTURE: u32 = 4;
const FIRST_ARGUMENT: u32 = 16;
const SECOND_ARGUMENT: u32 = 24;

const OWN_ARCHITECTURE: Option<u32> = match std::env::consts::ARCH.as_bytes() {
    b"x86_64" => Some(0xc000_003e),
    b"aarch64" => Some(0xc000_00b7),
    _ => None,
};
/// From here on, the same calls have other numbers.
const X32_CALLS: u32 = 0x4000_0000;
const SOCKET_TYPE_BITS: u32 = 0xf;

const ALLOW: u32 = libc::SECCOMP_RET_ALLOW;
const REFUSE: u32 = libc::SECCOMP_RET_ERRNO | libc::EPERM as u32;

#[derive(Default)]
struct Program(Vec<[u8; 8]>);

pub fn filter(allow_network: bool) -> io::Result<Vec<u8>> {
    let own =
        OWN_ARCHITECTURE.ok_or_else(|| io::Error::other("this processor is not supported"))?;
    let mut program = Program::default();
    program.load(ARCHITECTURE).step(BPF_JMP | BPF_JEQ, own, (1, 0)).answer(REFUSE);
    program.load(NUMBER).step(BPF_JMP | BPF_JGE, X32_CALLS, (0, 1)).answer(REFUSE);
    // The kernel's keyrings have no namespace, and io_uring would open sockets unseen.
    for call in
        [libc::SYS_add_key, libc::SYS_keyctl, libc::SYS_request_key, libc::SYS_io_uring_setup]
    {
        program.answer_if(call as u32, REFUSE);
    }
    // With the network come its abstract sockets, such as X11's and some session buses.
    let mut families = vec![libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];
    families.extend((!allow_network).then_some(libc::AF_UNIX));
    program.allow_only(libc::SYS_socket as u32, FIRST_ARGUMENT, u32::MAX, &families);
    if allow_network {
        // A pair of datagram sockets could still send to any of them.
        let connected = [libc::SOCK_STREAM, libc::SOCK_SEQPACKET];
        program.allow_only(
            libc::SYS_socketpair as u32,
            SECOND_ARGUMENT,
            SOCKET_TYPE_BITS,
            &connected,
        );
    }
    program.answer(ALLOW);
    Ok(program.0.concat())
}

impl Program {
    /// `skips` is how many steps a comparison skips if it holds, and if it does not.
    fn step(&mut self, code: u32, value: u32, skips: (u8, u8)) -> &mut Self {
        let ([a, b], [c, d, e, f]) = ((code as u16).to_ne_bytes(), value.to_ne_bytes());
        self.0.push([a, b, skips.0, skips.1, c, d, e, f]);
        self
    }

    fn load(&mut self, offset: u32) -> &mut Self {
        self.step(BPF_LD | BPF_W | BPF_ABS, offset, (0, 0))
    }

    fn answer(&mut self, verdict: u32) {
        self.step(BPF_RET, verdict, (0, 0));
    }

    fn answer_if(&mut self, value: u32, verdict: u32) {
        self.step(BPF_JMP | BPF_JEQ, value, (0, 1)).answer(verdict);
    }

    fn allow_only(&mut self, call: u32, argument: u32, bits: u32, values: &[i32]) {
        let mut check = Program::default();
        check.load(argument).step(BPF_ALU | BPF_AND, bits, (0, 0));
        values.iter().for_each(|&value| check.answer_if(value as u32, ALLOW));
        check.answer(REFUSE);
        self.step(BPF_JMP | BPF_JEQ, call, (0, check.0.len() as u8)).0.extend(check.0);
    }
}
