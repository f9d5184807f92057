//! The strongest tier: a private view of the machine in which every write lands in memory.

use std::ffi::CString;
use std::os::fd::{AsRawFd, IntoRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs, io, mem, process};

use anyhow::{Context, Result};
use rustix::fs::{Mode, OFlags};
use rustix::mount::{MountFlags, MountPropagationFlags, mount, mount_bind_recursive, mount_change};
use rustix::process::{Signal, WaitOptions, getegid, geteuid, set_parent_process_death_signal};

use crate::host::{self, paths};
use crate::sandbox::supervisor::Setup;

/// Replaced by empty folders.
const PRIVATE: [&str; 3] = ["/tmp", "/var/tmp", "/run"];
const DEVICES: [&str; 6] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"];
/// Through these, root could change the real kernel even from here.
const KERNEL_CONTROLS: [&str; 4] = ["/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus"];
/// Bounds the memory that a hook can fill.
const STORE_OPTIONS: &std::ffi::CStr = c"size=1g";

/// Moves into new namespaces. It returns in their first process, with the layers that receive writes and where hooks see each.
pub fn enter(setup: &Setup) -> Result<Vec<(PathBuf, PathBuf)>> {
    unshare(setup.network).context("this system refuses to create them")?;
    become_first_process()?;
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC).context("making mounts private")?;
    make_read_only(Path::new("/")).context("making mounts read-only")?;
    let layers = arrange_files(setup)?;
    let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    mount("proc", "/proc", "proc", flags, None).context("mounting /proc")?;
    for control in KERNEL_CONTROLS.map(Path::new).into_iter().filter(|path| path.exists()) {
        mount_bind_recursive(control, control)?;
        make_read_only(control)?;
    }
    env::set_current_dir("/")?;
    Ok(layers)
}

fn unshare(network: bool) -> io::Result<()> {
    let (user, group) = (geteuid().as_raw(), getegid().as_raw());
    let flags = libc::CLONE_NEWUSER | libc::CLONE_NEWNS | libc::CLONE_NEWPID | libc::CLONE_NEWIPC;
    // SAFETY: none of these flags affects the descriptor table or memory.
    checked(unsafe { libc::unshare(if network { flags } else { flags | libc::CLONE_NEWNET }) }.into())?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1"))
}

/// Only a child joins the new PID namespace. The parent stays outside, to be waited for.
fn become_first_process() -> io::Result<()> {
    // SAFETY: the supervisor has no other thread yet, which `unshare` has just proved.
    if checked(unsafe { libc::fork() }.into())? != 0 {
        while rustix::process::wait(WaitOptions::empty()).is_err_and(|error| error == rustix::io::Errno::INTR) {}
        process::exit(0);
    }
    Ok(set_parent_process_death_signal(Some(Signal::KILL))?)
}

fn checked(result: i64) -> io::Result<i64> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

fn make_read_only(top: &Path) -> io::Result<()> {
    let path = CString::new(top.as_os_str().as_bytes())?;
    let change = libc::mount_attr { attr_set: libc::MOUNT_ATTR_RDONLY, attr_clr: 0, propagation: 0, userns_fd: 0 };
    let size = mem::size_of_val(&change);
    // SAFETY: both pointers are to live values, and `size` is that of the struct.
    checked(unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            libc::AT_RECURSIVE,
            &raw const change,
            size,
        )
    })
    .map(drop)
}

/// A file or folder held open, so that it can still be reached once something is mounted over its path.
struct Held {
    path: PathBuf,
    descriptor: OwnedFd,
}

impl Held {
    fn open(path: &Path, through: &Path) -> io::Result<Held> {
        let descriptor = rustix::fs::open(through, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        Ok(Held { path: path.to_owned(), descriptor })
    }

    /// This path also needs no escaping in mount options.
    fn reach(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.descriptor.as_raw_fd()).into()
    }

    /// Makes it visible at its own path again.
    fn bind_back(&self) -> io::Result<()> {
        if self.reach().is_dir() {
            fs::create_dir_all(&self.path)?;
        } else if !self.path.exists() {
            fs::create_dir_all(self.path.parent().unwrap_or(&self.path))?;
            fs::File::create(&self.path)?;
        }
        Ok(mount_bind_recursive(self.reach(), &self.path)?)
    }
}

fn hold_all<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Vec<Held> {
    let mut paths: Vec<&Path> =
        paths.into_iter().filter(|path| path.is_absolute() && path.parent().is_some()).collect();
    paths.sort();
    paths.dedup_by(|inner, outer| inner.starts_with(outer));
    paths.into_iter().filter_map(|path| Held::open(path, path).ok()).collect()
}

fn arrange_files(setup: &Setup) -> Result<Vec<(PathBuf, PathBuf)>> {
    let places = &setup.places;
    let writable = [&places.project, &places.config_dir].into_iter().chain(&places.home).chain(&places.hook_folders);
    let writable: Vec<PathBuf> = writable.map(|path| paths::real(path)).collect();
    let mut private: Vec<PathBuf> =
        PRIVATE.map(Path::new).into_iter().chain([&*env::temp_dir()]).map(paths::real).collect();
    private.sort();
    private.dedup_by(|inner, outer| inner.starts_with(outer));
    private.retain(|folder| {
        folder.is_dir()
            && !folder.starts_with("/dev")
            && !writable.iter().any(|top| top.parent().is_some() && folder.starts_with(top))
    });

    let resolver = setup.network.then(|| paths::real(Path::new("/etc/resolv.conf")));
    let needed: Vec<PathBuf> = places
        .program_folders
        .iter()
        .chain(&places.script_folders)
        .flat_map(|it| [it.clone(), paths::real(it)])
        .chain(resolver)
        .collect();
    let is_hidden = |path: &&Path| private.iter().any(|folder| path.starts_with(folder) && path != folder);
    let kept = hold_all(needed.iter().map(PathBuf::as_path).filter(is_hidden));
    let shadowed = hold_all(writable.iter().map(PathBuf::as_path));
    let devices = hold_all(DEVICES.map(Path::new));

    let mut store = Store::mount().context("mounting a tmpfs")?;
    for folder in &private {
        store.cover(folder).with_context(|| format!("covering {}", folder.display()))?;
    }
    fill_dev(&devices).context("setting up /dev")?;
    kept.iter().try_for_each(Held::bind_back).context("binding PATH entries")?;
    for folder in &shadowed {
        store.shadow(folder).with_context(|| format!("overlaying {}", folder.path.display()))?;
    }
    for folder in host::var("XDG_RUNTIME_DIR").map(PathBuf::from).into_iter().chain([env::temp_dir()]) {
        _ = fs::create_dir_all(folder);
    }
    Ok(store.layers)
}

fn fill_dev(devices: &[Held]) -> io::Result<()> {
    fs::create_dir("/dev/shm")?;
    devices.iter().try_for_each(Held::bind_back)?;
    symlink("/proc/self/fd", "/dev/fd")?;
    for (descriptor, name) in ["stdin", "stdout", "stderr"].into_iter().enumerate() {
        symlink(format!("/proc/self/fd/{descriptor}"), format!("/dev/{name}"))?;
    }
    Ok(())
}

/// The tmpfs that holds everything hooks write.
struct Store {
    root: PathBuf,
    layers: Vec<(PathBuf, PathBuf)>,
    made: usize,
}

impl Store {
    /// It is mounted on `/dev`, and at once hidden under the new, empty `/dev`.
    fn mount() -> io::Result<Store> {
        let dev = Path::new("/dev");
        mount("tmpfs", dev, "tmpfs", MountFlags::NOSUID | MountFlags::NODEV, STORE_OPTIONS)?;
        let held = Held::open(dev, dev)?;
        let root = held.reach();
        // Stays open for the life of the process, which lists the layers through it at the end.
        _ = held.descriptor.into_raw_fd();
        // In a sticky folder, which is the default, the kernel would refuse `>/dev/null` to anyone but its owner.
        mount("tmpfs", dev, "tmpfs", MountFlags::NOSUID, c"size=256m,mode=755")?;
        Ok(Store { root, layers: Vec::new(), made: 0 })
    }

    fn new_folder(&mut self) -> io::Result<PathBuf> {
        self.made += 1;
        let folder = self.root.join(self.made.to_string());
        fs::create_dir(&folder).map(|()| folder)
    }

    /// Puts an empty, writable folder at `path`.
    fn cover(&mut self, path: &Path) -> io::Result<()> {
        let layer = self.new_folder()?;
        mount_bind_recursive(&layer, path)?;
        self.layers.push((layer, path.to_owned()));
        Ok(())
    }

    /// Shows the folder as it is, with writes going to the store.
    fn shadow(&mut self, folder: &Held) -> io::Result<()> {
        fs::create_dir_all(&folder.path)?;
        let (upper, work) = (self.new_folder()?, self.new_folder()?);
        let layers = [folder.reach(), upper.clone(), work].map(|path| paths::text(&path));
        let options =
            CString::new(format!("lowerdir={},upperdir={},workdir={},userxattr", layers[0], layers[1], layers[2]))?;
        match mount("overlay", &folder.path, "overlay", MountFlags::NOSUID | MountFlags::NODEV, options.as_c_str()) {
            Ok(()) => {
                self.layers.push((upper, folder.path.clone()));
                Ok(())
            }
            Err(_) if has_mounts_below(&folder.path) => self.shadow_entries(folder),
            Err(error) => Err(error.into()),
        }
    }

    /// The kernel will not overlay a folder with a mount inside it, as a home with a FUSE mount has.
    fn shadow_entries(&mut self, folder: &Held) -> io::Result<()> {
        const MAX_COPIED_BYTES: u64 = 1 << 20;
        self.cover(&folder.path)?;
        for real in paths::children(&folder.reach()) {
            let path = folder.path.join(real.file_name().unwrap_or_default());
            let (Ok(metadata), entry) = (real.symlink_metadata(), Held::open(&path, &real)) else { continue };
            match entry {
                _ if metadata.is_symlink() => symlink(real.read_link()?, &path)?,
                Ok(entry) if metadata.is_dir() => self.shadow(&entry).or_else(|_| entry.bind_back())?,
                Ok(entry)
                    if metadata.is_file() && (metadata.len() > MAX_COPIED_BYTES || fs::copy(&real, &path).is_err()) =>
                {
                    entry.bind_back()?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn has_mounts_below(folder: &Path) -> bool {
    let below = format!("{}/", paths::text(folder).replace('\\', r"\134").replace(' ', r"\040"));
    let mounts = fs::read("/proc/self/mountinfo").unwrap_or_default();
    String::from_utf8_lossy(&mounts)
        .lines()
        .filter_map(|line| line.split(' ').nth(4))
        .any(|point| point.starts_with(&below))
}
