//! Other processes as `/proc` shows them, and network namespaces.

use std::ffi::CStr;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{fs, io};

use super::Described;
use super::platform::checked;

/// Every process with its parent.
pub fn parents() -> Vec<(u32, u32)> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    pids.filter_map(|pid| Some((pid, field(pid, "status", "PPid:")?))).collect()
}

/// Proportional size where it can be read, so that pages shared among the processes count once.
pub fn bytes_of(pids: &[u32]) -> Option<u64> {
    let kilobytes =
        |&pid| field::<u64>(pid, "smaps_rollup", "Pss:").or_else(|| field(pid, "status", "VmRSS:"));
    Some(pids.iter().filter_map(kilobytes).reduce(|sum, size| sum + size)? << 10)
}

fn field<T: std::str::FromStr>(pid: u32, file: &str, name: &str) -> Option<T> {
    let text = fs::read_to_string(format!("/proc/{pid}/{file}")).ok()?;
    text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}

/// `None` if it has ended.
pub fn describe(pid: u32) -> Option<Described> {
    field::<char>(pid, "status", "State:").filter(|state| *state != 'Z')?;
    Some(Described {
        name: fs::read_to_string(format!("/proc/{pid}/comm")).ok()?.trim().into(),
        parent: field(pid, "status", "PPid:")?,
        executable: fs::read_link(format!("/proc/{pid}/exe")).ok(),
    })
}

/// Arranges that the child has a network of its own, with loopback alone. If the system forbids that,
/// the child fails to start. False where there is no such thing.
pub fn isolate_network(command: &mut Command) -> bool {
    // SAFETY: these take no arguments and cannot fail.
    let [user, group] = unsafe { [libc::geteuid(), libc::getegid()] }.map(|id| format!("{id} {id} 1"));
    let enter = move || {
        // SAFETY: these take only flags.
        if unsafe { libc::unshare(libc::CLONE_NEWNET) } < 0 {
            checked(unsafe { libc::unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNET) })?;
            write(c"/proc/self/setgroups", "deny")?;
            write(c"/proc/self/uid_map", &user)?;
            write(c"/proc/self/gid_map", &group)?;
        }
        raise_loopback()
    };
    // SAFETY: `enter` makes only system calls, and allocates nothing.
    unsafe { command.pre_exec(enter) };
    true
}

/// The descriptors here and below close when the child's program starts.
fn write(path: &CStr, text: &str) -> io::Result<()> {
    // SAFETY: the path is terminated, and the length is the text's.
    unsafe {
        let file = checked(libc::open(path.as_ptr(), libc::O_WRONLY | libc::O_CLOEXEC))?;
        checked(libc::write(file, text.as_ptr().cast(), text.len()) as libc::c_int).map(drop)
    }
}

fn raise_loopback() -> io::Result<()> {
    // SAFETY: all zeroes is a valid ifreq, and it outlives the call.
    unsafe {
        let socket = checked(libc::socket(libc::AF_INET, libc::SOCK_DGRAM | libc::SOCK_CLOEXEC, 0))?;
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&b"lo".map(|byte| byte as libc::c_char));
        request.ifr_ifru.ifru_flags = libc::IFF_UP as libc::c_short;
        checked(libc::ioctl(socket, libc::SIOCSIFFLAGS as _, &request)).map(drop)
    }
}
