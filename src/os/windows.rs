//! The same on Windows, as far as it has them.

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::ptr::null;
use std::sync::LazyLock;

use tempfile::TempDir;
pub use uds_windows::{UnixListener as LocalListener, UnixStream as LocalStream};
use windows_sys::Win32::Foundation::{HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation, WAIT_OBJECT_0};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CreateEventW, DETACHED_PROCESS, EVENT_MODIFY_STATE, INFINITE, OpenEventW,
    SetEvent, WaitForSingleObject,
};

fn checked(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// # Safety
/// `handle` is null, or open and owned by nothing else.
unsafe fn owned(handle: HANDLE) -> Option<OwnedHandle> {
    // SAFETY: as the caller says.
    (!handle.is_null()).then(|| unsafe { OwnedHandle::from_raw_handle(handle) })
}

/// The name of the event that asks a process to end. One without a console gets no Ctrl-C.
fn stop_event(pid: u32) -> Vec<u16> {
    format!("Local\\jmcp-stop-{pid}\0").encode_utf16().collect()
}

/// Resolves when the process is asked to end.
pub async fn shutdown_signal() {
    let (ask, asked) = tokio::sync::oneshot::channel();
    // SAFETY: the name ends in a zero, and the handle is new.
    let event = unsafe { owned(CreateEventW(null(), 1, 0, stop_event(std::process::id()).as_ptr())) };
    std::thread::spawn(move || {
        // SAFETY: the handle is open until the wait is over.
        if event.is_some_and(
            |event| unsafe { WaitForSingleObject(event.as_raw_handle(), INFINITE) } == WAIT_OBJECT_0,
        ) {
            let _ = ask.send(());
        }
    });
    tokio::select! {
        Ok(()) = tokio::signal::ctrl_c() => {}
        Ok(()) = asked => {}
        else => std::future::pending().await,
    }
}

pub fn is_root() -> bool {
    false
}

pub fn host_name() -> Option<String> {
    std::env::var("COMPUTERNAME").ok()
}

/// Empty, since each user has a private temporary folder.
pub fn user_suffix() -> String {
    String::new()
}

pub fn private_folder(path: &Path) -> io::Result<()> {
    std::fs::create_dir_all(path)
}

pub fn is_own(_: &std::fs::Metadata) -> bool {
    true
}

pub fn scratch_parent() -> std::path::PathBuf {
    std::env::temp_dir()
}

pub fn scratch_folder(prefix: &str) -> io::Result<TempDir> {
    TempDir::with_prefix(prefix)
}

/// `None`: children do not inherit numbered descriptors here.
pub fn inherit_pipe(_: &mut Command) -> io::Result<Option<(tokio::io::Empty, tokio::io::Sink)>> {
    Ok(None)
}

fn set_inherited(handle: &impl AsRawHandle, is_inherited: bool) -> io::Result<()> {
    let flags = if is_inherited { HANDLE_FLAG_INHERIT } else { 0 };
    // SAFETY: the handle is borrowed, and only a flag of it changes.
    checked(unsafe { SetHandleInformation(handle.as_raw_handle(), HANDLE_FLAG_INHERIT, flags) })
}

/// Juggler takes the numbers of inherited handles from two variables. Gives the end to read, the end to
/// write, and the child's ends, which must stay open until it has started.
pub fn juggler_pipe(
    command: &mut Command,
) -> io::Result<(tokio::fs::File, tokio::fs::File, [OwnedHandle; 2])> {
    let ((child_input, write), (read, child_output)) = (io::pipe()?, io::pipe()?);
    let childs_ends = [OwnedHandle::from(child_input), child_output.into()];
    for (variable, end) in ["PW_PIPE_READ", "PW_PIPE_WRITE"].into_iter().zip(&childs_ends) {
        set_inherited(end, true)?;
        command.env(variable, end.as_raw_handle().addr().to_string());
    }
    let ours = |end: OwnedHandle| std::fs::File::from(end).into();
    Ok((ours(read.into()), ours(write.into()), childs_ends))
}

/// A child that held this process's output open would keep whoever reads it waiting.
fn withhold_standard_streams() {
    let _ = set_inherited(&io::stdin(), false);
    let _ = set_inherited(&io::stdout(), false);
    let _ = set_inherited(&io::stderr(), false);
}

pub fn own_group(command: &mut Command) {
    withhold_standard_streams();
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

/// The system ends every process in this job when its handle closes, which happens however jmcp ends.
static JOB: LazyLock<Option<OwnedHandle>> = LazyLock::new(|| {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    // SAFETY: the handle is new, and the size is that of the struct, which outlives the call.
    unsafe {
        let job = owned(CreateJobObjectW(null(), null()))?;
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        checked(SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size))
            .ok()?;
        Some(job)
    }
});

/// `None`: a job object does the watchdog's work, and the next sweep removes the scratch folder.
pub fn watchdog(child: &Child, _: &Path, _: u8) -> io::Result<Option<Child>> {
    let job = JOB.as_ref().ok_or_else(|| io::Error::other("no job object could be made"))?;
    // SAFETY: both handles are open.
    checked(unsafe { AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) }).map(|()| None)
}

pub fn exit_status(child: &mut Child) -> Option<ExitStatus> {
    child.try_wait().ok().flatten()
}

pub fn kill_group(child: &mut Child) {
    terminate(child.id(), true);
}

pub fn detach(command: &mut Command) {
    withhold_standard_streams();
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | DETACHED_PROCESS);
}

/// Asks a jmcp to end, or ends any process with its children.
pub fn terminate(pid: u32, by_force: bool) {
    // SAFETY: the name ends in a zero, and the handle is new.
    let event =
        (!by_force).then(|| unsafe { owned(OpenEventW(EVENT_MODIFY_STATE, 0, stop_event(pid).as_ptr())) });
    match event.flatten() {
        // SAFETY: the handle is open.
        Some(event) => _ = unsafe { SetEvent(event.as_raw_handle()) },
        None => _ = Command::new("taskkill").args(["/T", "/F", "/PID", &pid.to_string()]).output(),
    }
}
