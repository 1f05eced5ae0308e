//! The pictures of the tabs that are being watched. A tab that nobody watches makes none.

use std::collections::HashMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use crate::browser::Tab;
use crate::browser::page::PageHelper;
use crate::engine::{Abilities, Capture, Frame, Page, Point};
use crate::error::Result;
use crate::timing::TIMING;

const JPEG_QUALITY: u8 = 75;

type Latest = watch::Sender<Option<Frame>>;

/// The latest picture of each, by the tab's id.
#[derive(Clone, Default)]
pub struct Frames(Arc<Mutex<HashMap<String, Latest>>>);

async fn screenshot(page: &Arc<dyn Page>) -> Result<Frame> {
    let capture = Capture { clip: None, beyond_viewport: false, jpeg_quality: Some(JPEG_QUALITY) };
    let size = PageHelper::new(page.clone(), None).in_top_frame().window_size();
    let (bytes, [width, height]) = futures::try_join!(page.screenshot(capture), size)?;
    Ok(Frame {
        jpeg_base64: BASE64_STANDARD.encode(bytes),
        size: Point { x: width.into(), y: height.into() },
    })
}

/// Never returns.
async fn supply(tab: &Tab, page: &Arc<dyn Page>, latest: &Latest) {
    let sink = latest.clone();
    let starting = page.screencast(Some(Box::new(move |frame| drop(sink.send_replace(Some(frame))))));
    // One that a dialog holds back begins once that is answered.
    let is_streaming =
        timeout(TIMING.view_command, starting).await.map_or(true, |started| started.unwrap_or_default());
    loop {
        sleep(TIMING.view_poll).await;
        let is_stuck = tab.state().read(|facts| facts.crashed || facts.dialogs.current().is_some());
        // A screencast of a still page may send nothing at first.
        if !is_stuck
            && (!is_streaming || latest.borrow().is_none())
            && let Ok(Ok(frame)) = timeout(TIMING.view_command, screenshot(page)).await
        {
            latest.send_if_modified(|last| last.replace(frame.clone()) != Some(frame));
        }
    }
}

impl Frames {
    /// `None` if the tab is not open yet, or its engine draws nothing.
    pub fn watch(&self, tab: &Arc<Tab>) -> Option<watch::Receiver<Option<Frame>>> {
        let page = tab.open_page().filter(|page| page.abilities().contains(Abilities::SCREENSHOTS))?;
        let mut all = self.0.lock();
        if let Some(latest) = all.get(tab.id()) {
            return Some(latest.subscribe());
        }
        let (latest, receiver) = watch::channel(None);
        all.insert(tab.id().into(), latest.clone());
        let (frames, tab) = (self.clone(), tab.clone());
        tokio::spawn(async move {
            // Another view may have come while the screencast was being stopped.
            while !latest.is_closed() {
                tokio::select! {
                    () = latest.closed() => {}
                    () = supply(&tab, &page, &latest) => {}
                }
                let _ = timeout(TIMING.view_command, page.screencast(None)).await;
            }
            frames.0.lock().remove(tab.id());
        });
        Some(receiver)
    }

    /// The size of the picture that the person sees.
    pub fn size(&self, tab_id: &str) -> Option<Point> {
        Some(self.0.lock().get(tab_id)?.borrow().as_ref()?.size)
    }
}
