//! Last words to a browser from code that cannot wait for them, such as a destructor.

use tokio::runtime::Handle;
use tokio::sync::RwLock;

/// Each parting holds this for reading.
static UNDER_WAY: RwLock<()> = RwLock::const_new(());

/// Runs `parting`, which must have a deadline of its own, in the background.
pub fn begin(parting: impl Future<Output = ()> + Send + 'static) {
    let held = UNDER_WAY.try_read();
    if let Ok(runtime) = Handle::try_current() {
        runtime.spawn(async move {
            parting.await;
            drop(held);
        });
    }
}

/// To be awaited before the process exits.
pub async fn finished() {
    drop(UNDER_WAY.write().await);
}
