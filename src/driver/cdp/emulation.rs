//! What a page is told of its device, its place and its network.

use chromiumoxide_cdp::cdp::browser_protocol::browser::{
    PermissionDescriptor, PermissionSetting, SetPermissionParams,
};
use chromiumoxide_cdp::cdp::browser_protocol::emulation::{self, UserAgentMetadata};
use chromiumoxide_cdp::cdp::browser_protocol::network;
use futures::future::join_all;

use super::page::CdpPage;
use super::{SessionId, command, context_id};
use crate::engine::{Device, Emulation, Platform, screen_for};
use crate::error::Result;
use crate::wire::Pending;

const LOCATION_ACCURACY_METRES: f64 = 20.0;

/// The browser's name for itself.
#[derive(Clone, Default)]
pub(super) struct Product {
    /// Such as `Chrome/140.0.1`.
    pub version: String,
    pub is_on_macos: bool,
    /// What a launched browser without a window says in place of its own user agent, which names it headless.
    pub desktop_agent: Option<String>,
}

/// Without these, an override of the user agent would switch the client hints off. The brands stay the browser's.
fn client_hints(device: Option<Device>) -> Option<UserAgentMetadata> {
    let own_architecture = if cfg!(target_arch = "aarch64") { "arm" } else { "x86" };
    let (platform, version, architecture) = match device.map_or(Platform::Desktop, |device| device.platform) {
        Platform::IPhone | Platform::IPad => return None,
        Platform::AndroidPhone | Platform::AndroidTablet => ("Android", "14.0.0", ""),
        Platform::Desktop if cfg!(windows) => ("Windows", "10.0.0", own_architecture),
        Platform::Desktop if cfg!(target_os = "macos") => ("macOS", "14.0.0", own_architecture),
        Platform::Desktop => ("Linux", "", own_architecture),
    };
    let mobile = device.is_some_and(|device| device.platform == Platform::AndroidPhone);
    let hints =
        UserAgentMetadata::builder().platform(platform).platform_version(version).architecture(architecture);
    hints.model("").bitness("64").mobile(mobile).build().ok()
}

impl CdpPage {
    pub(super) fn touch_device(&self) -> Option<Device> {
        self.state.lock().overrides.emulation.device.filter(Device::has_touch)
    }

    pub(super) fn resize(&self, viewport: Option<(u32, u32)>) {
        let Some((width, height)) = viewport else { return };
        let device = self.touch_device();
        let screen = match device {
            Some(_) => Some((width, height)),
            None if self.setup.shared_with_person => None,
            None => Some(screen_for((width, height))),
        };
        let ratio = device.map_or(1.0, |device| device.pixel_ratio);
        self.send(emulation::SetDeviceMetricsOverrideParams {
            screen_width: screen.map(|screen| screen.0.into()),
            screen_height: screen.map(|screen| screen.1.into()),
            ..emulation::SetDeviceMetricsOverrideParams::new(width, height, ratio, device.is_some())
        });
    }

    /// The page takes it at once, since a popup's own set-up follows before any reply.
    pub(super) async fn change_emulation(&self, change: &Emulation) -> Result<()> {
        let before = self.state.lock().overrides.emulation.clone();
        self.state.lock().overrides.emulation.take_over(change);
        self.resize(change.viewport);
        let now = self.state.lock().overrides.emulation.clone();
        for session in self.sessions().iter().skip(1) {
            self.send_emulation(session, change);
        }
        for session in self.service_workers() {
            self.send_network_emulation(&session, change);
        }
        let sent = self.send_permissions(&before, &now).into_iter();
        let outcomes = join_all(sent.chain(self.send_emulation(&self.session, change))).await;
        for error in outcomes.into_iter().filter_map(Result::err) {
            // The locale and the time zone belong to the process, which another tab may have set up.
            if !error.to_string().contains("already in effect") {
                self.state.lock().overrides.emulation = before;
                return Err(error);
            }
        }
        Ok(())
    }

    fn send_permissions(&self, before: &Emulation, now: &Emulation) -> Vec<Pending> {
        let send = |(name, granted)| {
            let setting = if granted { PermissionSetting::Granted } else { PermissionSetting::Prompt };
            let command = SetPermissionParams {
                browser_context_id: context_id(self.context.as_ref()),
                ..SetPermissionParams::new(PermissionDescriptor::new(name), setting)
            };
            command::send(&self.connection, None, command)
        };
        now.permissions_since(before).map(send).collect()
    }

    /// Sends the commands that `change` touches.
    pub(super) fn send_emulation(&self, session: &SessionId, change: &Emulation) -> Vec<Pending> {
        let mut sent = self.send_network_emulation(session, change);
        if let Some(dark) = change.dark {
            let scheme =
                emulation::MediaFeature::new("prefers-color-scheme", if dark { "dark" } else { "light" });
            let command = emulation::SetEmulatedMediaParams { media: None, features: Some(vec![scheme]) };
            sent.push(self.send_in(session, command));
        }
        if let Some(timezone) = &change.timezone {
            sent.push(self.send_in(session, emulation::SetTimezoneOverrideParams::new(timezone)));
        }
        if change.locale.is_some() {
            let command = emulation::SetLocaleOverrideParams { locale: change.locale.clone() };
            sent.push(self.send_in(session, command));
        }
        if let Some(device) = change.device {
            let command = emulation::SetTouchEmulationEnabledParams {
                enabled: device.has_touch(),
                max_touch_points: Some(5),
            };
            sent.push(self.send_in(session, command));
        }
        if let Some((latitude, longitude)) = change.location {
            let command = emulation::SetGeolocationOverrideParams {
                latitude: Some(latitude),
                longitude: Some(longitude),
                accuracy: Some(LOCATION_ACCURACY_METRES),
                ..Default::default()
            };
            sent.push(self.send_in(session, command));
        }
        sent
    }

    /// The part that holds for a service worker too. Several settings share a command.
    pub(super) fn send_network_emulation(&self, session: &SessionId, change: &Emulation) -> Vec<Pending> {
        let (mut sent, now) = (Vec::new(), self.state.lock().overrides.emulation.clone());
        if change.locale.is_some() || change.user_agent.is_some() || change.device.is_some() {
            sent.push(self.send_user_agent(session));
        }
        if change.offline.is_some() || change.throttle.is_some() {
            let bytes = |kilobits: u32| f64::from(kilobits) * 125.0;
            let (down, up) = now.throttle.and_then(|throttle| throttle.speed).unzip();
            #[expect(deprecated, reason = "older browsers lack the commands that replace it")]
            let command = network::EmulateNetworkConditionsParams::new(
                now.offline == Some(true),
                now.throttle.map_or(0, |throttle| throttle.latency_ms),
                down.map_or(-1.0, bytes),
                up.map_or(-1.0, bytes),
            );
            sent.push(self.send_in(session, command));
        }
        sent
    }

    pub(super) fn send_user_agent(&self, session: &SessionId) -> Pending {
        let Emulation { user_agent, device, locale, .. } = self.state.lock().overrides.emulation.clone();
        let of_device = || device?.user_agent(&self.product.version);
        let usual = of_device().or(self.product.desktop_agent.clone());
        let hints = client_hints(device).filter(|_| user_agent.is_none() && usual.is_some());
        let command = emulation::SetUserAgentOverrideParams {
            accept_language: locale,
            user_agent_metadata: hints,
            ..emulation::SetUserAgentOverrideParams::new(user_agent.or(usual).unwrap_or_default())
        };
        self.send_in(session, command)
    }
}
