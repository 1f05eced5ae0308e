//! Fits a screenshot to what was asked for: format, size and labels.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{self, PngEncoder};
use image::imageops::FilterType;
use image::{DynamicImage, ImageError, ImageFormat, ImageReader, RgbImage};

use super::annotate;
pub use super::annotate::Tag;
use crate::error::{Error, Result};

const MAX_INLINE_SIDE: u32 = 2000;
const MAX_INLINE_BYTES: usize = 700_000;
const MAX_JPEG_SIDE: u32 = 65_535;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Png,
    Jpeg,
}

impl Format {
    pub fn mime(self) -> &'static str {
        match self {
            Self::Png => "image/png",
            Self::Jpeg => "image/jpeg",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Jpeg => "jpeg",
        }
    }
}

#[derive(Debug)]
pub struct Request {
    pub format: Format,
    /// From 1 to 100, for JPEG.
    pub quality: u8,
    pub max_width: Option<u32>,
    /// The picture goes into an answer rather than a file, so it must be small.
    pub inline: bool,
    pub labels: Vec<Tag>,
    /// The width of the source in the labels' units. A dense screen has more pixels than that.
    pub area_width: f64,
}

#[derive(Debug)]
pub struct Picture {
    pub bytes: Vec<u8>,
    /// JPEG in place of the PNG asked for, if that was too large to go inline.
    pub format: Format,
    pub width: u32,
    pub height: u32,
}

/// Makes the picture from a PNG or JPEG, which is passed through undecoded if it will do as it is.
pub fn prepare(source: Vec<u8>, request: &Request) -> Result<Picture> {
    let source_format = match image::guess_format(&source).map_err(unusable)? {
        ImageFormat::Jpeg => Format::Jpeg,
        _ => Format::Png,
    };
    let (source_width, source_height) = reader(&source, source_format).into_dimensions().map_err(unusable)?;
    let picture = |bytes, format, (width, height)| Picture { bytes, format, width, height };
    let fits = |bytes: &[u8]| !request.inline || bytes.len() <= MAX_INLINE_BYTES;

    let mut size = allowed_size((source_width, source_height), request);
    let mut format = request.format;
    if size == (source_width, source_height) && format == source_format && request.labels.is_empty() {
        if fits(&source) {
            return Ok(picture(source, format, size));
        }
        format = Format::Jpeg;
    }

    let original = DynamicImage::from(reader(&source, source_format).decode().map_err(unusable)?.into_rgb8());
    let mut canvas = draw(&original, size, request);
    loop {
        let bytes = encode(&canvas, format, request.quality).map_err(unusable)?;
        if fits(&bytes) {
            return Ok(picture(bytes, format, size));
        }
        if format == Format::Jpeg {
            // Bytes follow area. Aiming under the limit saves a round, and makes every round shrink.
            size = scaled(size, (MAX_INLINE_BYTES as f64 / bytes.len() as f64).sqrt() * 0.95);
            canvas = draw(&original, size, request);
        }
        format = Format::Jpeg;
    }
}

fn reader(source: &[u8], format: Format) -> ImageReader<Cursor<&[u8]>> {
    let format = match format {
        Format::Png => ImageFormat::Png,
        Format::Jpeg => ImageFormat::Jpeg,
    };
    ImageReader::with_format(Cursor::new(source), format)
}

fn unusable(error: ImageError) -> Error {
    Error::Internal(format!(
        "Could not process the screenshot: {error}. Try again, or capture a smaller area."
    ))
}

fn allowed_size((width, height): (u32, u32), request: &Request) -> (u32, u32) {
    let max_side = match request.format {
        _ if request.inline => MAX_INLINE_SIDE,
        Format::Jpeg => MAX_JPEG_SIDE,
        Format::Png => u32::MAX,
    };
    let max_width = request.max_width.unwrap_or(max_side).min(max_side);
    let factor = (f64::from(max_width) / f64::from(width)).min(f64::from(max_side) / f64::from(height));
    scaled((width, height), factor.min(1.0))
}

fn scaled((width, height): (u32, u32), factor: f64) -> (u32, u32) {
    let side = |length: u32| ((f64::from(length) * factor).round() as u32).max(1);
    (side(width), side(height))
}

fn draw(original: &DynamicImage, (width, height): (u32, u32), request: &Request) -> RgbImage {
    let mut canvas = original.resize_exact(width, height, FilterType::CatmullRom).into_rgb8();
    let scale =
        (f64::from(width) / f64::from(original.width()), f64::from(height) / f64::from(original.height()));
    let density = f64::from(original.width()) / request.area_width;
    annotate::draw(&mut canvas, &request.labels, (scale.0 * density, scale.1 * density));
    canvas
}

fn encode(canvas: &RgbImage, format: Format, quality: u8) -> Result<Vec<u8>, ImageError> {
    let mut bytes = Vec::new();
    match format {
        Format::Png => canvas.write_with_encoder(PngEncoder::new_with_quality(
            &mut bytes,
            png::CompressionType::Default,
            png::FilterType::Adaptive,
        ))?,
        Format::Jpeg => {
            canvas.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, quality.clamp(1, 100)))?
        }
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use image::{GenericImageView, Rgb};

    use super::*;

    fn request() -> Request {
        Request {
            format: Format::Png,
            quality: 85,
            max_width: None,
            inline: true,
            labels: Vec::new(),
            area_width: 200.0,
        }
    }

    fn blank(width: u32, height: u32) -> Vec<u8> {
        encode(&RgbImage::from_pixel(width, height, Rgb([255; 3])), Format::Png, 85).unwrap()
    }

    /// Noise does not compress.
    fn noise(side: u32) -> Vec<u8> {
        let mut state = 1_u32;
        let canvas = RgbImage::from_fn(side, side, |_, _| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let [red, green, blue, _] = state.to_be_bytes();
            Rgb([red, green, blue])
        });
        encode(&canvas, Format::Png, 85).unwrap()
    }

    fn decoded(picture: &Picture) -> DynamicImage {
        reader(&picture.bytes, picture.format).decode().unwrap()
    }

    #[test]
    fn a_fitting_source_is_not_decoded() {
        let mut source = blank(64, 64);
        source.truncate(source.len() - 20);
        let picture = prepare(source.clone(), &Request { max_width: Some(500), ..request() }).unwrap();
        assert_eq!((picture.bytes, picture.width, picture.height), (source, 64, 64));
    }

    #[test]
    fn max_width_keeps_the_aspect() {
        let picture = prepare(blank(128, 72), &Request { max_width: Some(32), ..request() }).unwrap();
        assert_eq!(decoded(&picture).dimensions(), (32, 18));
        assert_eq!((picture.width, picture.height), (32, 18));
    }

    #[test]
    fn only_an_inline_picture_is_limited_in_height() {
        let inline = prepare(blank(1, 6000), &request()).unwrap();
        assert_eq!((decoded(&inline).dimensions(), inline.format), ((1, 2000), Format::Png));
        assert_eq!(prepare(blank(1, 6000), &Request { inline: false, ..request() }).unwrap().height, 6000);
    }

    #[test]
    fn converts_to_the_format_asked_for() {
        let picture = prepare(blank(8, 8), &Request { format: Format::Jpeg, ..request() }).unwrap();
        assert_eq!(image::guess_format(&picture.bytes).unwrap().to_mime_type(), picture.format.mime());
        assert_eq!(picture.format.name(), "jpeg");
    }

    #[test]
    fn a_heavy_png_becomes_a_jpeg_and_then_shrinks() {
        let source = noise(560);
        for (quality, shrinks) in [(60, false), (100, true)] {
            let picture = prepare(source.clone(), &Request { quality, ..request() }).unwrap();
            assert!(picture.bytes.len() <= MAX_INLINE_BYTES);
            assert_eq!((picture.format, picture.width < 560), (Format::Jpeg, shrinks));
        }
    }

    #[test]
    fn labels_follow_the_scale() {
        let labels = vec![Tag { text: "e1".into(), x: 100.0, y: 100.0, width: 80.0, height: 80.0 }];
        let picture =
            prepare(blank(200, 200), &Request { max_width: Some(100), labels, ..request() }).unwrap();
        let canvas = decoded(&picture).into_rgb8();
        assert_ne!(canvas[(89, 89)], Rgb([255; 3]));
        assert_eq!(canvas[(70, 70)], Rgb([255; 3]));
    }

    #[test]
    fn other_bytes_are_an_error() {
        assert!(matches!(prepare(b"not a picture".to_vec(), &request()), Err(Error::Internal(_))));
    }
}
