//! The page's screencast, which has two uses: showing the page, and keeping it drawn.

use chromiumoxide_cdp::cdp::browser_protocol::page::{
    ScreencastFrameAckParams, StartScreencastFormat, StartScreencastParams, StopScreencastParams,
};

use super::page::CdpPage;
use crate::driver::fields::{messages, parse};
use crate::engine::{Frame, FrameSink, Point};
use crate::error::Result;

const JPEG_QUALITY: i64 = 75;

messages! {
    struct ScreencastFrame {
        data: String,
        session_id: i64,
        metadata: FrameMetadata,
    }

    struct FrameMetadata {
        device_width: f64,
        device_height: f64,
        page_scale_factor: Option<f64>,
    }
}

impl CdpPage {
    /// A tab behind another draws one frame a second, and may never finish a screenshot, unless a screencast runs.
    pub(super) fn keep_drawing(&self) {
        let mut state = self.state.lock();
        if !std::mem::replace(&mut state.keeps_drawing, true) && state.frame_sink.is_none() {
            drop(state);
            self.send(StartScreencastParams {
                max_width: Some(1),
                max_height: Some(1),
                every_nth_frame: Some(i32::MAX.into()),
                ..Default::default()
            });
        }
    }

    pub(super) async fn set_frame_sink(&self, sink: Option<FrameSink>) -> Result<()> {
        let is_on = sink.is_some();
        self.state.lock().frame_sink = sink;
        let stopping = self.send(StopScreencastParams::default());
        if is_on {
            let (format, quality) = (Some(StartScreencastFormat::Jpeg), Some(JPEG_QUALITY));
            return self.send(StartScreencastParams { format, quality, ..Default::default() }).done().await;
        }
        if std::mem::take(&mut self.state.lock().keeps_drawing) {
            self.keep_drawing();
        }
        stopping.done().await
    }

    pub(super) fn frame_drawn(&self, params: &str) -> serde_json::Result<()> {
        let ScreencastFrame { data, session_id, metadata } = parse(params)?;
        let scale = metadata.page_scale_factor.filter(|scale| *scale > 0.0).unwrap_or(1.0);
        let size = Point { x: metadata.device_width / scale, y: metadata.device_height / scale };
        let is_shown = self
            .state
            .lock()
            .frame_sink
            .as_ref()
            .map(|sink| sink(Frame { jpeg_base64: data, size }))
            .is_some();
        if is_shown {
            self.send(ScreencastFrameAckParams::new(session_id));
        }
        Ok(())
    }
}
