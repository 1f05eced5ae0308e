//! The devices and connections that can be emulated.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Platform {
    Desktop,
    AndroidPhone,
    AndroidTablet,
    IPhone,
    IPad,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Device {
    pub name: &'static str,
    /// In CSS pixels.
    pub viewport: (u32, u32),
    pub pixel_ratio: f64,
    pub platform: Platform,
}

const fn device(name: &'static str, viewport: (u32, u32), pixel_ratio: f64, platform: Platform) -> Device {
    Device { name, viewport, pixel_ratio, platform }
}

impl Device {
    pub const ALL: &[Self] = &[
        device("phone", (412, 915), 2.0, Platform::AndroidPhone),
        device("tablet", (800, 1280), 2.0, Platform::AndroidTablet),
        device("desktop", (1280, 720), 1.0, Platform::Desktop),
        device("iPhone SE", (375, 667), 2.0, Platform::IPhone),
        device("iPhone 12", (390, 844), 3.0, Platform::IPhone),
        device("iPhone 13", (390, 844), 3.0, Platform::IPhone),
        device("iPhone 14", (390, 844), 3.0, Platform::IPhone),
        device("iPhone 15", (393, 852), 3.0, Platform::IPhone),
        device("iPhone 15 Pro", (393, 852), 3.0, Platform::IPhone),
        device("iPhone 15 Pro Max", (430, 932), 3.0, Platform::IPhone),
        device("iPhone 16", (393, 852), 3.0, Platform::IPhone),
        device("iPad", (820, 1180), 2.0, Platform::IPad),
        device("iPad Mini", (744, 1133), 2.0, Platform::IPad),
        device("iPad Pro", (1024, 1366), 2.0, Platform::IPad),
        device("Pixel 5", (393, 851), 2.75, Platform::AndroidPhone),
        device("Pixel 7", (412, 915), 2.625, Platform::AndroidPhone),
        device("Pixel 8", (412, 915), 2.625, Platform::AndroidPhone),
        device("Galaxy S24", (360, 780), 3.0, Platform::AndroidPhone),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|device| bare(device.name) == bare(name))
    }

    pub fn has_touch(&self) -> bool {
        self.platform != Platform::Desktop
    }

    /// `browser` is such as `Chrome/140.0.1`. `None` leaves the browser's own.
    pub fn user_agent(&self, browser: &str) -> Option<String> {
        const WEBKIT: &str =
            "AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1";
        let (product, version) = browser.split_once('/').unwrap_or_default();
        let major = version.split('.').next().unwrap_or_default();
        let (form, mobile) =
            if self.platform == Platform::AndroidPhone { ("Mobile", "Mobile ") } else { ("Tablet", "") };
        Some(match self.platform {
            Platform::Desktop => return None,
            Platform::IPhone => format!("Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) {WEBKIT}"),
            Platform::IPad => format!("Mozilla/5.0 (iPad; CPU OS 18_0 like Mac OS X) {WEBKIT}"),
            _ if product == "Firefox" => {
                format!("Mozilla/5.0 (Android 14; {form}; rv:{major}.0) Gecko/{major}.0 Firefox/{major}.0")
            }
            _ => format!(
                "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) \
                 Chrome/{major}.0.0.0 {mobile}Safari/537.36"
            ),
        })
    }
}

/// A usual desktop screen, or a larger one that holds a window around this viewport.
pub fn screen_for((width, height): (u32, u32)) -> (u32, u32) {
    const WINDOW_FRAME: u32 = 140;
    (width.max(1920), (height + WINDOW_FRAME).max(1080))
}

/// A slow connection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Throttle {
    pub name: &'static str,
    pub latency_ms: u32,
    /// Kilobits a second, down and up. `None` sets no limit.
    pub speed: Option<(u32, u32)>,
}

impl Throttle {
    pub const ALL: &[Self] = &[
        Self { name: "none", latency_ms: 0, speed: None },
        Self { name: "slow-3g", latency_ms: 2000, speed: Some((400, 400)) },
        Self { name: "3g", latency_ms: 560, speed: Some((1440, 675)) },
        Self { name: "4g", latency_ms: 165, speed: Some((8100, 1350)) },
    ];

    /// Also knows the names that Chrome's DevTools use.
    pub fn named(name: &str) -> Option<Self> {
        let name = bare(name);
        let name = match name.as_str() {
            "fast3g" | "slow4g" => "3g",
            "fast4g" => "4g",
            "off" => "none",
            other => other,
        };
        Self::ALL.iter().copied().find(|throttle| bare(throttle.name) == name)
    }
}

/// A name without its case, spaces and hyphens.
fn bare(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}
