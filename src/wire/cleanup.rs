//! Clean-up that is started by code that cannot wait for it, such as a destructor.

use std::sync::LazyLock;

use tokio::runtime::Handle;
use tokio_util::task::TaskTracker;

/// A closed tracker still takes tasks, and its `wait` ends whenever none is left.
static TASKS: LazyLock<TaskTracker> = LazyLock::new(|| {
    let tasks = TaskTracker::new();
    tasks.close();
    tasks
});

/// Runs `task`, which must have a deadline of its own, in the background.
pub fn spawn(task: impl Future<Output = ()> + Send + 'static) {
    if let Ok(runtime) = Handle::try_current() {
        TASKS.spawn_on(task, &runtime);
    }
}

/// To be awaited before the process exits.
pub async fn finished() {
    TASKS.wait().await;
}
