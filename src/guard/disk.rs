//! Writing to a disk's raw device, formatting and wiping.

use super::site::Site;
use super::walk::Call;
use super::{Verdict, ask, deny, file_access};

const DISK_PREFIXES: &[&str] =
    &["sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "mapper/", "loop", "nbd", "mem", "kmem"];

fn is_disk(path: &str) -> bool {
    let is_device =
        path.strip_prefix("/dev/").is_some_and(|name| DISK_PREFIXES.iter().any(|prefix| name.starts_with(prefix)));
    is_device || path.to_lowercase().starts_with("/physicaldrive")
}

pub fn judge(call: &Call, _: &Site) -> Verdict {
    let operands = call.operands(&[]);
    let names_disk = operands.iter().any(|operand| is_disk(&call.resolve(operand)));
    let names_drive = operands.iter().any(|operand| operand.len() == 2 && operand.ends_with(':'));
    let only_lists = call.has_short("l") || call.has_long("list") || operands.contains(&"print");
    match call.name.as_str() {
        _ if file_access::written(call).iter().any(|path| is_disk(&call.resolve(path))) => {
            deny("writes straight to a disk")
        }
        name if (name.starts_with("mkfs") || matches!(name, "mke2fs" | "mkswap" | "newfs")) && names_disk => {
            deny("formats a disk")
        }
        "format" | "format.com" if names_drive => deny("formats a drive"),
        "format-volume" | "clear-disk" | "remove-partition" if !call.has_switch("whatif") => deny("erases a disk"),
        "blkdiscard" if names_disk => deny("wipes a disk"),
        "wipefs" if names_disk && (call.has_short("ao") || call.has_long("all")) && !call.has_short("n") => {
            deny("wipes a disk")
        }
        "diskutil"
            if operands.first().is_some_and(|verb| verb.to_lowercase().contains("erase") || *verb == "zeroDisk") =>
        {
            deny("erases a disk")
        }
        "fdisk" | "sfdisk" | "gdisk" | "sgdisk" | "parted" if names_disk && !only_lists => {
            ask("changes a disk's partitions")
        }
        "diskpart" => ask("changes a disk's partitions"),
        _ => Verdict::Pass,
    }
}
