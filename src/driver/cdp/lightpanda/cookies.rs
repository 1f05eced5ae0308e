//! Keeps the cookies of a session's pages in step, since each page has a store of its own.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use chromiumoxide_cdp::cdp::browser_protocol::network::{DeleteCookiesParams, SetCookiesParams};
use futures::future::join_all;
use tokio::sync::Mutex;

use crate::driver::cdp::command::RawCommand;
use crate::driver::cdp::cookies::{self, CdpCookies};
use crate::driver::cdp::page::CdpPage;
use crate::driver::fields::ReadFields;
use crate::engine::Cookie;
use crate::timing::TIMING;

/// By name, domain and path.
type CookieMap = HashMap<[String; 3], Cookie>;

#[derive(Default)]
pub struct CookieJar {
    contents: Mutex<JarContents>,
}

#[derive(Default)]
struct JarContents {
    cookies: CookieMap,
    /// Each page, with what it held when it was last asked.
    members: Vec<(Weak<CdpPage>, CookieMap)>,
}

async fn read(page: &Weak<CdpPage>) -> Option<CookieMap> {
    // CDP has deprecated this command, so it has no generated type.
    let asking = page.upgrade()?.send(RawCommand::new("Network.getAllCookies")).fields::<CdpCookies>();
    let reply = tokio::time::timeout(TIMING.cookie_sync, asking).await.ok()?.ok()?;
    Some(reply.cookies.into_iter().map(cookies::read).map(keyed).collect())
}

pub fn keyed(cookie: Cookie) -> ([String; 3], Cookie) {
    ([cookie.name.clone(), cookie.domain.clone(), cookie.path.clone()], cookie)
}

impl JarContents {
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

impl CookieJar {
    pub async fn join(&self, page: &Arc<CdpPage>) {
        self.contents.lock().await.members.push((Arc::downgrade(page), CookieMap::new()));
    }

    /// To be called before a page closes.
    pub async fn collect(&self) {
        self.contents.lock().await.collect().await;
    }

    /// The pages learn of the change before their next request.
    pub async fn change<T>(&self, change: impl FnOnce(&mut CookieMap) -> T) -> T {
        let mut contents = self.contents.lock().await;
        contents.collect().await;
        change(&mut contents.cookies)
    }

    /// Gives `page` the cookies that the others have set. To be called before anything that can make a request.
    pub async fn update_page(&self, page: &Arc<CdpPage>) {
        let contents = &mut *self.contents.lock().await;
        if matches!(&contents.members[..], [(_, held)] if *held == contents.cookies) {
            return;
        }
        contents.collect().await;
        let Some((_, held)) =
            contents.members.iter_mut().find(|(member, _)| member.as_ptr() == Arc::as_ptr(page))
        else {
            return;
        };
        for [name, domain, path] in held.keys().filter(|key| !contents.cookies.contains_key(*key)) {
            let (domain, path) = (Some(domain.clone()), Some(path.clone()));
            page.send(DeleteCookiesParams { domain, path, ..DeleteCookiesParams::new(name) });
        }
        let new = contents.cookies.iter().filter(|(key, cookie)| held.get(*key) != Some(cookie));
        let new: Vec<_> = new.map(|(_, cookie)| cookies::write(cookie)).collect();
        if !new.is_empty() {
            page.send(SetCookiesParams::new(new));
        }
        held.clone_from(&contents.cookies);
    }
}
