//! Other processes, on systems without `/proc`.

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use super::Described;

/// Every process with its parent.
pub fn parents() -> Vec<(u32, u32)> {
    let mut system = System::new();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing());
    let processes = system.processes().iter();
    processes.filter_map(|(pid, process)| Some((pid.as_u32(), process.parent()?.as_u32()))).collect()
}

pub fn bytes_of(pids: &[u32]) -> Option<u64> {
    let pids: Vec<_> = pids.iter().copied().map(Pid::from_u32).collect();
    let (mut system, wanted) = (System::new(), ProcessRefreshKind::nothing().with_memory());
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), true, wanted);
    system.processes().values().map(sysinfo::Process::memory).reduce(|sum, size| sum + size)
}

/// `None` if it has ended.
pub fn describe(pid: u32) -> Option<Described> {
    let (mut system, pid) = (System::new(), Pid::from_u32(pid));
    let wanted = ProcessRefreshKind::nothing().with_exe(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, wanted);
    let process = system.process(pid)?;
    Some(Described {
        name: process.name().to_string_lossy().into(),
        parent: process.parent().map_or(0, Pid::as_u32),
        executable: process.exe().map(Into::into),
    })
}

/// False: there are no network namespaces here.
pub fn isolate_network(_: &mut std::process::Command) -> bool {
    false
}
