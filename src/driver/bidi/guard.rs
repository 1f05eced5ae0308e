//! What a guarded browser needs besides each tab's interception.
//!
//! Firefox runs no script of ours in a worker, but it does pause a WebSocket's handshake. So the sockets that the guard
//! script opens carry a ticket as their user name, which is never sent, and any other is refused.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use serde_json::json;
use tokio::time::{Instant, sleep};
use uuid::Uuid;

use super::Bidi;
use super::network::RequestEvent;
use super::overrides::resume;
use super::page::BidiPage;
use crate::driver::own_scripts::named;
use crate::driver::sockets;
use crate::engine::{Decision, FrameId, Interception, Observer, Page, RequestBody, header};
use crate::error::Result;
use crate::timing::TIMING;

pub(super) const BEACON_MARK: &str = "#beacon";
pub(super) const CHANNEL: &str = "sockets";

static TICKET: LazyLock<String> = LazyLock::new(|| Uuid::new_v4().simple().to_string());

impl Bidi {
    /// Unlike a tab's own intercept, this one is there for the first request of a popup.
    pub(super) async fn guard_browser(&self) -> Result<()> {
        let channel = json!({"type": "channel", "value": {"channel": CHANNEL}});
        let script = json!({"functionDeclaration": sockets::guard(&TICKET), "arguments": [channel]});
        let closing =
            named(&format!(r#"() => ({})("{BEACON_MARK}")"#, include_str!("../js/guard_closing.js")));
        futures::try_join!(
            self.send("network.addIntercept", json!({"phases": ["beforeRequestSent"]})),
            self.send("session.subscribe", json!({"events": ["script.message"]})),
            self.send("script.addPreloadScript", script),
            self.send("script.addPreloadScript", json!({"functionDeclaration": closing})),
        )
        .map(drop)
    }

    /// An event as a page's logs may have it. With the ticket, a worker could open a socket.
    pub(super) fn without_ticket<'a>(&self, event: &'a str) -> Cow<'a, str> {
        match self.setup.pages.is_guarded && event.contains(&*TICKET) {
            true => event.replace(&format!("{}@", *TICKET), "").replace(&*TICKET, "").into(),
            false => event.into(),
        }
    }

    pub(super) fn paused_in_guarded_browser(&self, context: FrameId, event: RequestEvent) {
        let Some(bidi) = self.me.upgrade() else { return };
        let id = event.request.id.clone();
        let request = event.to_request(&context, &context);
        if header(&request.headers, "sec-websocket-key").is_some() {
            let has_ticket = url::Url::parse(&request.url).is_ok_and(|url| url.username() == *TICKET);
            return resume(
                &self.connection,
                &id,
                if has_ticket { Interception::Pass } else { Interception::Block },
            );
        }
        let known = self.registry.lock().page(&context);
        if let Some(page) = known.filter(|_| request.body == RequestBody::None) {
            return self.decide(Some(&page), &context, &event);
        }
        tokio::spawn(async move {
            let decision = match bidi.announced_page(&context).await {
                Some(page) => {
                    let mut request = event.to_request(&context, &page.id);
                    if request.body == RequestBody::Unknown
                        && let Ok(bytes) = page.request_body(&id).await
                    {
                        request.body = RequestBody::Text(String::from_utf8_lossy(&bytes).into());
                    }
                    page.observer.interception(request)
                }
                None => Decision::Now(Interception::Block),
            };
            decision.then(move |outcome| resume(&bidi.connection, &id, outcome));
        });
    }

    /// A new tab starts to load before it is announced.
    async fn announced_page(&self, context: &str) -> Option<Arc<BidiPage>> {
        let deadline = Instant::now() + TIMING.guarded_tab_announcement;
        loop {
            let page = self.registry.lock().page(context);
            if page.is_some() || Instant::now() >= deadline {
                return page;
            }
            sleep(TIMING.wait_poll).await;
        }
    }

    pub(super) fn socket_paused(&self, page: &BidiPage, frame: &FrameId, realm: String, report: &str) {
        let connection = self.connection.clone();
        let answer = move |function: String| {
            let params =
                json!({"functionDeclaration": function, "target": {"realm": realm}, "awaitPromise": false});
            connection.send(None, "script.callFunction", params);
        };
        sockets::answer_report(
            report,
            *frame != page.id,
            |request| page.observer.interception(request),
            answer,
        );
    }
}
