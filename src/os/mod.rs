//! Everything that differs between operating systems.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod processes;

use std::path::{Path, PathBuf};

pub use self::platform::*;
use self::processes::{bytes_of, parents};
pub use self::processes::{describe, isolate_network};

pub struct Described {
    pub name: String,
    pub parent: u32,
    pub executable: Option<PathBuf>,
}

/// Reads a leading `~/` as the home folder. MCP clients pass arguments with no shell to do it.
pub fn expand_home(path: &str) -> PathBuf {
    let rest =
        path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(std::path::is_separator));
    match rest.zip(dirs::home_dir()) {
        Some((rest, home)) => home.join(rest.trim_start_matches(std::path::is_separator)),
        None => path.into(),
    }
}

pub fn expand_path(path: &Path) -> PathBuf {
    path.to_str().map_or_else(|| path.into(), expand_home)
}

/// On macOS the user's temporary folder is not `/tmp`, which is what a model writes.
pub fn temporary_folders(os: &str) -> Vec<PathBuf> {
    std::iter::once(std::env::temp_dir()).chain((os == "macos").then(|| "/tmp".into())).collect()
}

pub fn memory_mb(pids: &[u32]) -> Option<u64> {
    Some(bytes_of(pids)? >> 20)
}

/// glibc keeps what has been freed, so one large page would set the server's size for good.
pub fn return_free_memory() {
    // SAFETY: it takes only a number, and may be called at any time.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0)
    };
}

/// Left alone, glibc comes to put large blocks in a heap for each thread, and never gives back the ends of those.
pub fn tune_allocator() {
    // SAFETY: it takes only numbers, and may be called at any time.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10);
        libc::mallopt(libc::M_ARENA_MAX, 1)
    };
}

/// This program, even if an upgrade has replaced its file.
pub fn own_program() -> std::io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

/// An allocation past the limit ends the process. Windows has no such limit for a process to set itself.
pub fn limit_own_memory(bytes: u64) {
    #[cfg(unix)]
    for (resource, most) in [(libc::RLIMIT_DATA, bytes), (libc::RLIMIT_CORE, 0)] {
        // SAFETY: it only reads the struct, which outlives the call.
        unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: most as _, rlim_max: most as _ }) };
    }
    #[cfg(not(unix))]
    let _ = bytes;
}

/// A process and all its descendants.
pub fn family(root: u32) -> Vec<u32> {
    let mut others = parents();
    let (mut family, mut next) = (vec![root], 0);
    while let Some(&member) = family.get(next) {
        family.extend(others.extract_if(.., |(_, parent)| *parent == member).map(|(child, _)| child));
        next += 1;
    }
    family
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_leading_tilde_is_the_home_folder() {
        assert_eq!(expand_home("~/a"), dirs::home_dir().unwrap().join("a"));
        for path in ["~ann/a", "a/~/b"] {
            assert_eq!(expand_home(path), PathBuf::from(path));
        }
    }

    #[test]
    fn tmp_is_a_temporary_folder_on_macos_too() {
        assert_eq!(temporary_folders("macos"), [std::env::temp_dir(), "/tmp".into()]);
        assert_eq!(temporary_folders("windows"), [std::env::temp_dir()]);
    }

    #[test]
    fn this_process_has_a_size() {
        assert!(memory_mb(&[std::process::id()]).is_some());
    }

    #[cfg(unix)]
    #[test]
    fn private_folders_are_closed_to_others_and_never_links() {
        use std::os::unix::fs::{PermissionsExt, symlink};

        let scratch = scratch_folder("jmcp-test-").unwrap();
        let (folder, link) = (scratch.path().join("folder"), scratch.path().join("link"));
        std::fs::create_dir(&folder).unwrap();
        private_folder(&folder).unwrap();
        for path in [scratch.path(), &folder] {
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o700);
        }
        symlink(&folder, &link).unwrap();
        assert!(private_folder(&link).is_err());
    }
}
