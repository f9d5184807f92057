//! Answers the system calls that the seccomp filter holds up, and notes what was refused.
//!
//! The notes are why a hook that hides its errors is still known to have needed the network.
//! A hook's memory is read only for them: no decision to allow a call rests on it.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::net::{IpAddr, SocketAddr};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::{io, iter, mem, process};

use libc::{c_int, seccomp_notif, seccomp_notif_resp};

use super::seccomp::{OPAQUE, SIGNALLING};
use crate::sandbox::supervisor::Refusals;

const MAX_NOTES: usize = 20;
const USE_THE_NETWORK: &str = "use the network";

enum Answer {
    Allow,
    Refuse { errno: c_int, note: Option<String> },
}

pub fn watch(listener: &OwnedFd, refusals: &Refusals) {
    loop {
        // SAFETY: all zeroes is a valid value of this plain struct, and the kernel insists on it.
        let mut call: seccomp_notif = unsafe { mem::zeroed() };
        // SAFETY: this request fills exactly such a struct.
        if unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call) } < 0 {
            match io::Error::last_os_error().raw_os_error() {
                // The caller died while it waited.
                Some(libc::ENOENT | libc::EINTR) => continue,
                _ => return,
            }
        }
        let mut response = seccomp_notif_resp { id: call.id, val: 0, error: 0, flags: 0 };
        match judge(&call) {
            Answer::Allow => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Answer::Refuse { errno, note } => {
                response.error = -errno;
                let mut notes = refusals.lock().expect("no holder panics");
                let new_note = note.filter(|note| notes.len() < MAX_NOTES && !notes.contains(note));
                notes.extend(new_note);
            }
        }
        // SAFETY: this request reads exactly such a struct.
        unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut response) };
    }
}

fn judge(call: &seccomp_notif) -> Answer {
    let refuse = |errno: c_int, note: Option<&str>| Answer::Refuse { errno, note: note.map(str::to_owned) };
    let [first, second, ..] = call.data.args.map(|argument| argument as c_int);
    match i64::from(call.data.nr) {
        libc::SYS_connect => {
            refuse_connection(call).unwrap_or_else(|| refuse(libc::ENETUNREACH, Some(USE_THE_NETWORK)))
        }
        libc::SYS_socket | libc::SYS_socketpair => {
            // Resolvers open non-blocking sockets. A blocking one is how .NET asks which protocols exist.
            let is_idle_question = second & !libc::SOCK_CLOEXEC == libc::SOCK_DGRAM;
            refuse(libc::ENETUNREACH, (first != libc::AF_UNIX && !is_idle_question).then_some(USE_THE_NETWORK))
        }
        libc::SYS_sendto | libc::SYS_sendmsg | libc::SYS_sendmmsg => refuse(libc::ENETUNREACH, Some(USE_THE_NETWORK)),
        // Signal 0 only asks whether the process exists.
        libc::SYS_kill if second == 0 => Answer::Allow,
        number if SIGNALLING.contains(&number) => judge_signal(call.pid, first),
        number if OPAQUE.contains(&number) => refuse(libc::ENOSYS, None),
        _ => refuse(libc::EPERM, None),
    }
}

fn refuse_connection(call: &seccomp_notif) -> Option<Answer> {
    let mut address = [0; mem::size_of::<libc::sockaddr_un>()];
    let length = address.len().min(call.data.args[2] as usize);
    File::open(format!("/proc/{}/mem", call.pid))
        .ok()?
        .read_exact_at(&mut address[..length], call.data.args[1])
        .ok()?;
    let port = u16::from_be_bytes([address[2], address[3]]);
    let target = match c_int::from(u16::from_ne_bytes([address[0], address[1]])) {
        libc::AF_INET => SocketAddr::new(IpAddr::from(*address[4..].first_chunk::<4>()?), port).to_string(),
        libc::AF_INET6 => SocketAddr::new(IpAddr::from(*address[8..].first_chunk::<16>()?), port).to_string(),
        libc::AF_UNIX if address[2] == 0 => "a local service".to_owned(),
        libc::AF_UNIX => {
            let path = Path::new(OsStr::from_bytes(address[2..].split(|&byte| byte == 0).next()?));
            // The C library tries these for every look-up of a user or line of the system log, and manages without.
            if path.ends_with("nscd/socket")
                || path == "/dev/log"
                || path.starts_with("/run/systemd/userdb")
                || path.starts_with("/var/lib/sss")
            {
                return Some(Answer::Refuse { errno: libc::ENOENT, note: None });
            }
            path.display().to_string()
        }
        _ => return None,
    };
    Some(Answer::Refuse { errno: libc::ENETUNREACH, note: Some(format!("connect to {target}")) })
}

/// A hook may signal the processes of its own sandbox. `target` is a process, or a negated process group.
fn judge_signal(caller: u32, target: c_int) -> Answer {
    const PARENT: usize = 1;
    const GROUP: usize = 2;
    let stat = |pid: u32, field: usize| -> Option<u32> {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        stat.rsplit_once(") ")?.1.split(' ').nth(field)?.parse().ok()
    };
    let leader = target.unsigned_abs();
    let is_own_group = target == 0 || (target < -1 && stat(caller, GROUP) == Some(leader));
    let mut ancestors = iter::successors(stat(leader, PARENT), |&pid| stat(pid, PARENT));
    if is_own_group || ancestors.any(|pid| pid == process::id()) {
        Answer::Allow
    } else if stat(leader, PARENT).is_none() {
        Answer::Refuse { errno: libc::ESRCH, note: None }
    } else {
        Answer::Refuse { errno: libc::EPERM, note: Some(format!("signal process {target}")) }
    }
}
