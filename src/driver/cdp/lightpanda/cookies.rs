//! Keeps the cookies of a session's pages in step, since each page has a store of its own.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::future::join_all;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use crate::driver::cdp::page::CdpPage;
use crate::driver::cdp::{cookies, list};
use crate::engine::Cookie;

/// A page that is busy keeps its news until the next time.
const PATIENCE: Duration = Duration::from_millis(500);

/// By name, domain and path.
type Cookies = HashMap<[String; 3], Cookie>;

#[derive(Default)]
pub struct Jar {
    shared: Mutex<Shared>,
}

#[derive(Default)]
struct Shared {
    cookies: Cookies,
    /// Each page, with what it held when it was last asked.
    members: Vec<(Weak<CdpPage>, Cookies)>,
}

async fn read(page: &Weak<CdpPage>) -> Option<Cookies> {
    let asking = page.upgrade()?.send("Network.getAllCookies", json!({})).read::<Value>();
    let reply = tokio::time::timeout(PATIENCE, asking).await.ok()?.ok()?;
    Some(list(&reply["cookies"]).iter().map(cookies::read).map(keyed).collect())
}

pub fn keyed(cookie: Cookie) -> ([String; 3], Cookie) {
    ([cookie.name.clone(), cookie.domain.clone(), cookie.path.clone()], cookie)
}

impl Shared {
    /// Takes in what each page has set or dropped since it was last asked.
    async fn collect(&mut self) {
        self.members.retain(|(page, _)| page.upgrade().is_some_and(|page| page.connection.is_open()));
        let held = join_all(self.members.iter().map(|(page, _)| read(page))).await;
        for ((_, before), now) in self.members.iter_mut().zip(held) {
            let Some(now) = now else { continue };
            self.cookies.retain(|key, _| now.contains_key(key) || !before.contains_key(key));
            let changed = now.iter().filter(|(key, cookie)| before.get(*key) != Some(cookie));
            self.cookies.extend(changed.map(|(key, cookie)| (key.clone(), cookie.clone())));
            *before = now;
        }
    }
}

impl Jar {
    pub async fn join(&self, page: &Arc<CdpPage>) {
        self.shared.lock().await.members.push((Arc::downgrade(page), Cookies::new()));
    }

    /// To be called before a page closes.
    pub async fn collect(&self) {
        self.shared.lock().await.collect().await;
    }

    /// The pages learn of the change before their next request.
    pub async fn change<T>(&self, change: impl FnOnce(&mut Cookies) -> T) -> T {
        let mut shared = self.shared.lock().await;
        shared.collect().await;
        change(&mut shared.cookies)
    }

    /// Gives `page` what the others have learnt. To be called before anything that can make a request.
    pub async fn serve(&self, page: &Arc<CdpPage>) {
        let shared = &mut *self.shared.lock().await;
        if matches!(&shared.members[..], [(_, held)] if *held == shared.cookies) {
            return;
        }
        shared.collect().await;
        let Some((_, held)) =
            shared.members.iter_mut().find(|(member, _)| member.as_ptr() == Arc::as_ptr(page))
        else {
            return;
        };
        for [name, domain, path] in held.keys().filter(|key| !shared.cookies.contains_key(*key)) {
            page.send("Network.deleteCookies", json!({"name": name, "domain": domain, "path": path}));
        }
        let new = shared.cookies.iter().filter(|(key, cookie)| held.get(*key) != Some(cookie));
        let new: Vec<_> = new.map(|(_, cookie)| cookies::write(cookie)).collect();
        if !new.is_empty() {
            page.send("Network.setCookies", json!({"cookies": new}));
        }
        held.clone_from(&shared.cookies);
    }
}
