//! The system calls that neither mounts nor Landlock keep harmless.
//!
//! A read-only mount does not stop a connection to a Unix socket, and Landlock does not stop `chmod`.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use anyhow::Result;
use libc::c_int;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

use crate::sandbox::Tier;

/// For each call, the cases in which the filter applies. With none, it always does.
type Rules = BTreeMap<i64, Vec<SeccompRule>>;

pub const SIGNALLING: [i64; 5] =
    [libc::SYS_kill, libc::SYS_tkill, libc::SYS_tgkill, libc::SYS_rt_sigqueueinfo, libc::SYS_rt_tgsigqueueinfo];
/// Calls whose arguments a filter cannot see. Programs fall back to older ones when these are absent.
pub const OPAQUE: [i64; 3] = [libc::SYS_io_uring_setup, libc::SYS_openat2, libc::SYS_pidfd_send_signal];

/// Returns the descriptor on which the filtered calls arrive for the watcher.
pub fn install(tier: Tier, network: bool) -> Result<Option<OwnedFd>> {
    let mut watched = always(&[libc::SYS_io_uring_setup, libc::SYS_keyctl, libc::SYS_add_key]);
    if !network {
        watched.extend(network_rules()?);
    }
    if tier == Tier::Landlock {
        watched.extend(always(&SIGNALLING).into_iter().chain(always(&OPAQUE)).chain(truncation_rules()?));
        // Told that they worked: git and `touch` give up otherwise, even inside the scratch copy.
        seccompiler::apply_filter(&compile(metadata_rules()?, SeccompAction::Errno(0))?)?;
    }
    match listen(compile(watched.clone(), SeccompAction::Trace(0))?) {
        Ok(listener) => Ok(Some(listener)),
        // There can be only one listener, and some container runtimes have it. The calls then just fail.
        Err(_) => {
            let refusal = SeccompAction::Errno(libc::EPERM as u32);
            Ok(seccompiler::apply_filter(&compile(watched, refusal)?).map(|()| None)?)
        }
    }
}

fn always(calls: &[i64]) -> Rules {
    calls.iter().map(|&call| (call, Vec::new())).collect()
}

fn masked(argument: u8, mask: c_int, value: c_int) -> Result<SeccompCondition> {
    let operation = SeccompCmpOp::MaskedEq(u64::from(mask as u32));
    Ok(SeccompCondition::new(argument, SeccompCmpArgLen::Dword, operation, u64::from(value as u32))?)
}

fn when(condition: SeccompCondition) -> Result<Vec<SeccompRule>> {
    Ok(vec![SeccompRule::new(vec![condition])?])
}

/// `connect`, and the ways to send without it.
fn network_rules() -> Result<Rules> {
    const TYPE_BITS: c_int = 0xf;
    let not_netlink = SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Ne, libc::AF_NETLINK as u64)?;
    let of_type = |kind: c_int| Ok(SeccompRule::new(vec![not_netlink.clone(), masked(1, TYPE_BITS, kind)?])?);
    let connectionless: Vec<_> = [libc::SOCK_DGRAM, libc::SOCK_RAW].map(of_type).into_iter().collect::<Result<_>>()?;
    let fast_open = |argument: u8| when(masked(argument, libc::MSG_FASTOPEN, libc::MSG_FASTOPEN)?);
    Ok(Rules::from([
        (libc::SYS_connect, Vec::new()),
        (libc::SYS_socket, connectionless.clone()),
        (libc::SYS_socketpair, connectionless),
        (libc::SYS_sendto, fast_open(3)?),
        (libc::SYS_sendmsg, fast_open(2)?),
        (libc::SYS_sendmmsg, fast_open(3)?),
    ]))
}

/// Before Linux 6.2, Landlock lets a file be emptied without being opened for writing.
fn truncation_rules() -> Result<Rules> {
    let read_and_truncate = |argument: u8| when(masked(argument, libc::O_ACCMODE | libc::O_TRUNC, libc::O_TRUNC)?);
    Ok(Rules::from([
        (libc::SYS_truncate, Vec::new()),
        (libc::SYS_openat, read_and_truncate(2)?),
        #[cfg(target_arch = "x86_64")]
        (libc::SYS_open, read_and_truncate(1)?),
    ]))
}

fn metadata_rules() -> Result<Rules> {
    /// `fchmodat2`, `setxattrat`, `removexattrat` and `file_setattr` have these numbers on every architecture.
    const RECENT: [i64; 4] = [452, 463, 466, 469];
    let mut rules = always(&RECENT);
    rules.extend(always(&[
        libc::SYS_fchmod,
        libc::SYS_fchmodat,
        libc::SYS_fchown,
        libc::SYS_fchownat,
        libc::SYS_utimensat,
    ]));
    rules.extend(always(&[libc::SYS_setxattr, libc::SYS_lsetxattr, libc::SYS_fsetxattr]));
    rules.extend(always(&[libc::SYS_removexattr, libc::SYS_lremovexattr, libc::SYS_fremovexattr]));
    #[cfg(target_arch = "x86_64")]
    rules.extend(always(&[
        libc::SYS_chmod,
        libc::SYS_chown,
        libc::SYS_lchown,
        libc::SYS_utime,
        libc::SYS_utimes,
        libc::SYS_futimesat,
    ]));
    rules.insert(libc::SYS_ioctl, when(masked(1, -1, libc::FS_IOC_SETFLAGS as c_int)?)?);
    Ok(rules)
}

fn compile(rules: Rules, action: SeccompAction) -> Result<BpfProgram> {
    Ok(SeccompFilter::new(rules, SeccompAction::Allow, action, std::env::consts::ARCH.try_into()?)?.try_into()?)
}

/// Installs a filter that was compiled with the trace action, as one that notifies. seccompiler has no such action.
fn listen(mut program: BpfProgram) -> io::Result<OwnedFd> {
    const RETURN: u16 = (libc::BPF_RET | libc::BPF_K) as u16;
    for step in program.iter_mut().filter(|step| step.code == RETURN && step.k == libc::SECCOMP_RET_TRACE) {
        step.k = libc::SECCOMP_RET_USER_NOTIF;
    }
    let filter = libc::sock_fprog { len: program.len() as u16, filter: program.as_mut_ptr().cast() };
    // SAFETY: `filter` describes `program`, whose steps have the kernel's layout, and both outlive the call.
    let listener = unsafe {
        libc::syscall(
            libc::SYS_seccomp,
            libc::SECCOMP_SET_MODE_FILTER,
            libc::SECCOMP_FILTER_FLAG_NEW_LISTENER,
            &raw const filter,
        )
    };
    if listener < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the kernel has just opened this descriptor for us.
    Ok(unsafe { OwnedFd::from_raw_fd(listener as c_int) })
}
