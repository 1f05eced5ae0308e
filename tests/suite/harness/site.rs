//! Serves `fixtures/` on loopback. A page calls `hit(value)` to tell the test what really happened in it.
//! `/headers` shows the headers of its request.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::{Query, State};
use axum::http::{HeaderMap, Method, Uri};
use axum::response::Response;
use futures::StreamExt;
use tokio::sync::watch;

/// Put before every page. `@home` and `@away` in a page stand for the two origins.
const HEAD: &str = "<!doctype html><meta charset=utf-8><link rel=icon href=data:,>\
    <script>window.hit=v=>{const r=new XMLHttpRequest;r.open('GET','/hit?v='+encodeURIComponent(v),false);r.send()}</script>";

static RUNTIME: LazyLock<tokio::runtime::Handle> = LazyLock::new(|| {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let handle = runtime.handle().clone();
    std::thread::spawn(move || runtime.block_on(std::future::pending::<()>()));
    handle
});

#[derive(Clone, Default)]
pub struct Route {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    delay: Duration,
    held: bool,
    /// How long the response stays open after its body.
    open_for: Duration,
    authorization: Option<&'static str>,
}

impl Route {
    pub fn body(body: impl Into<Vec<u8>>) -> Self {
        Self { status: 200, body: body.into(), ..Self::default() }
    }

    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_lowercase(), value.into()));
        self
    }

    /// Plays a slow server.
    pub fn after(self, milliseconds: u64) -> Self {
        Self { delay: Duration::from_millis(milliseconds), ..self }
    }

    /// Not answered before [`Site::release`].
    pub fn held(self) -> Self {
        Self { held: true, ..self }
    }

    /// Asks for a password unless the request has this `Authorization` header.
    pub fn guarded(self, authorization: &'static str) -> Self {
        Self { authorization: Some(authorization), ..self }
    }

    /// The body is sent, and the response stays open.
    pub fn endless(self) -> Self {
        self.ending_after(u32::MAX.into())
    }

    pub fn ending_after(self, milliseconds: u64) -> Self {
        Self { open_for: Duration::from_millis(milliseconds), ..self }
    }
}

#[derive(Default)]
struct Shared {
    port: u16,
    routes: Mutex<HashMap<String, Route>>,
    hits: Mutex<Vec<String>>,
    requests: Mutex<Vec<String>>,
    released: watch::Sender<bool>,
}

/// `home` and `away` are two sites to a browser, so a frame of one in the other is out of process.
pub struct Site {
    pub home: String,
    pub away: String,
    shared: Arc<Shared>,
    task: tokio::task::AbortHandle,
}

impl Site {
    pub fn start() -> Self {
        let listener = RUNTIME.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let port = listener.local_addr().unwrap().port();
        let shared = Arc::new(Shared { port, ..Shared::default() });
        let app = axum::Router::new().fallback(answer).with_state(shared.clone());
        let task = RUNTIME.spawn(async { axum::serve(listener, app).await }).abort_handle();
        Self {
            home: format!("http://127.0.0.1:{port}"),
            away: format!("http://localhost:{port}"),
            shared,
            task,
        }
    }

    /// The URL of `fixtures/NAME.html`.
    pub fn fixture(&self, name: &str) -> String {
        format!("{}/{name}.html", self.home)
    }

    /// Gives the route's URL.
    pub fn route(&self, path: &str, route: Route) -> String {
        self.shared.routes.lock().unwrap().insert(path.into(), route);
        format!("{}{path}", self.home)
    }

    /// Serves a page that a test generates.
    pub fn page(&self, path: &str, html: &str) -> String {
        self.route(path, Route::body(self.shared.dress(html)))
    }

    pub fn release(&self) {
        self.shared.released.send_replace(true);
    }

    /// `hit` is synchronous, so once a handler has run its hits are here.
    pub fn hits(&self) -> Vec<String> {
        self.shared.hits.lock().unwrap().clone()
    }

    /// Each as `METHOD /path?query body`.
    pub fn requests(&self) -> Vec<String> {
        self.shared.requests.lock().unwrap().clone()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.release();
        self.task.abort();
    }
}

impl Shared {
    fn dress(&self, html: &str) -> String {
        let origin = |host| format!("http://{host}:{}", self.port);
        HEAD.to_owned() + &html.replace("@home", &origin("127.0.0.1")).replace("@away", &origin("localhost"))
    }

    fn fixture(&self, path: &str) -> Option<Route> {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(path.trim_start_matches('/'));
        let text = std::fs::read_to_string(file).ok().filter(|_| !path.contains(".."))?;
        Some(match path.rsplit('.').next()? {
            "html" => Route::body(self.dress(&text)),
            "css" => Route::body(text).header("content-type", "text/css"),
            _ => Route::body(text).header("content-type", "text/javascript"),
        })
    }
}

async fn answer(
    State(shared): State<Arc<Shared>>,
    Query(query): Query<HashMap<String, String>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    shared
        .requests
        .lock()
        .unwrap()
        .push(format!("{method} {uri} {}", String::from_utf8_lossy(&body)).trim_end().into());
    let known = shared.routes.lock().unwrap().get(uri.path()).cloned();
    let route = if uri.path() == "/hit" {
        shared.hits.lock().unwrap().extend(query.get("v").cloned());
        Route::body("")
    } else if uri.path() == "/headers" {
        Route::body(
            headers
                .iter()
                .map(|(name, value)| format!("<p>{name}: {}", value.to_str().unwrap()))
                .collect::<String>(),
        )
    } else {
        known
            .or_else(|| shared.fixture(uri.path()))
            .unwrap_or_else(|| Route::body("no such page").status(404))
    };
    let route = match route.authorization {
        Some(wanted) if headers.get("authorization").is_none_or(|given| given != wanted) => {
            Route::body("Who goes there").status(401).header("www-authenticate", "Basic realm=\"keep\"")
        }
        _ => route,
    };
    tokio::time::sleep(route.delay).await;
    if route.held {
        let _ = shared.released.subscribe().wait_for(|released| *released).await;
    }
    let mut response = Response::builder().status(route.status).header("cache-control", "no-store");
    if !route.headers.iter().any(|(name, _)| name == "content-type") {
        response = response.header("content-type", "text/html");
    }
    let response =
        route.headers.iter().fold(response, |response, (name, value)| response.header(name, value));
    let pause = futures::stream::once(tokio::time::sleep(route.open_for)).map(|()| Ok(Vec::new()));
    let open = |body| futures::stream::iter([Ok::<_, std::io::Error>(body)]).chain(pause);
    response
        .body(if !route.open_for.is_zero() { Body::from_stream(open(route.body)) } else { route.body.into() })
        .unwrap()
}
