//! Everyday names for colours.

/// Each name holds up to this hue, in degrees.
const HUES: [(f64, &str); 10] = [
    (15.0, "red"),
    (45.0, "orange"),
    (70.0, "yellow"),
    (165.0, "green"),
    (195.0, "cyan"),
    (255.0, "blue"),
    (290.0, "purple"),
    (320.0, "magenta"),
    (345.0, "pink"),
    (360.0, "red"),
];

pub fn name(channels: [u8; 3]) -> &'static str {
    let [red, green, blue] = channels.map(|channel| f64::from(channel) / 255.0);
    let (most, least) = (red.max(green).max(blue), red.min(green).min(blue));
    let (chroma, lightness) = (most - least, (most + least) / 2.0);
    let sixths = match () {
        () if chroma < 0.08 && lightness < 0.15 => return "black",
        () if chroma < 0.08 && lightness > 0.93 => return "white",
        () if chroma < 0.08 => return "grey",
        () if most == red => (green - blue) / chroma,
        () if most == green => (blue - red) / chroma + 2.0,
        () => (red - green) / chroma + 4.0,
    };
    let hue = (sixths * 60.0).rem_euclid(360.0);
    match HUES.iter().find(|(limit, _)| hue < *limit).map_or("red", |(_, name)| name) {
        "orange" if lightness < 0.35 => "brown",
        "yellow" if lightness < 0.3 => "olive",
        "cyan" if lightness < 0.3 => "teal",
        "magenta" if lightness < 0.35 => "purple",
        "red" if lightness > 0.8 && hue > 340.0 => "pink",
        name => name,
    }
}

pub fn hex([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_basic_colours_of_css_keep_their_names() {
        for (expected, channels) in [
            ("red", [255, 0, 0]),
            ("orange", [255, 165, 0]),
            ("yellow", [255, 255, 0]),
            ("olive", [128, 128, 0]),
            ("green", [0, 128, 0]),
            ("teal", [0, 128, 128]),
            ("cyan", [0, 255, 255]),
            ("blue", [0, 0, 255]),
            ("purple", [128, 0, 128]),
            ("magenta", [255, 0, 255]),
            ("pink", [255, 192, 203]),
            ("black", [0, 0, 0]),
            ("grey", [128, 128, 128]),
            ("white", [255, 255, 255]),
        ] {
            assert_eq!(super::name(channels), expected);
        }
    }
}
