//! `rigsmith sheet --take`: a film strip, or a picture that plays.

use std::path::Path;

use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, DynamicImage, Frame, RgbImage};

use super::input::labels;
use super::{Cast, CastOutcome, SheetOptions, output, sheet};
use crate::diag::{Diagnostic, Error, Result};
use crate::eval::Inputs;
use crate::render::{self, Choice};
use crate::rig::Shading;
use crate::take::{Frames, Take};

/// Four rows of six fill a screen.
const STRIP_FRAMES: usize = 24;
/// A GIF counts its delays in hundredths of a second.
const FRAME_MILLISECONDS: u16 = 40;
/// More than this of a picture that plays is tens of megabytes, so it must be asked for.
const USUAL_SECONDS: f32 = 10.0;
const MOST_FRAMES: usize = 4096;

impl Cast<'_> {
    pub(super) fn film(&self, path: &Path, out: &Path, options: &SheetOptions) -> Result<CastOutcome> {
        let kind = output::extension(out, &["png", "gif", "apng"])?;
        if options.sheet.is_some() {
            return Err(Diagnostic::error("a sheet shows a take or a named sheet, and not both").into());
        }
        if let Some(count) = options.frames.filter(|&count| kind != "png" || !(1..=MOST_FRAMES).contains(&count)) {
            let error = Diagnostic::error(format!("`{}` cannot have {count} frames", out.display()));
            return Err(error.help(format!("a count from 1 to {MOST_FRAMES} is for a film strip, a `.png`")).into());
        }
        let (take, style, labels) = (Take::read(path)?, options.for_renderer(), labels(self.inputs));
        render::check_tile_size(style.size)?;
        let choice = Choice::of_take(&super::Input::new(path).stem(), &style);
        let mut takes = self.each(|_, rig, warnings| {
            let frames = take.frames(&rig, warnings)?;
            if kind == "png" {
                let strip = choice.strip_of(&rig, stills(&frames, options)?, self.inputs.len())?;
                return Ok((Some(sheet::marked(strip, &rig, options)), Vec::new()));
            }
            let pose = |seconds: f32| Inputs { skinning: style.skinning, ..frames.at(&rig, seconds) };
            let poses: Vec<Inputs> = moments(&frames, options, warnings)?.into_iter().map(pose).collect();
            let shading = style.shading.unwrap_or(Shading::Material);
            Ok((None, render::portraits(&rig, &poses, &style.views, shading, style.size, self.inputs.len())?))
        })?;
        takes.read.extend(take.files.iter().cloned());
        self.errors(&takes)?;

        let drawn = takes.results.iter_mut().zip(&labels).filter_map(|(own, label)| Some((own.as_mut().ok()?, label)));
        let (strips, reels, names): (Vec<_>, Vec<_>, Vec<_>) =
            drawn.map(|((strip, reel), label)| (strip.take(), std::mem::take(reel), label.as_str())).collect();
        let bytes = match kind {
            _ if names.is_empty() => return self.finish(&takes, (), Vec::new()),
            "png" => {
                let too_large = |_| Err(Error::new("the film strip is too large: ask for fewer frames"));
                choice.page(&names, strips.into_iter().flatten().collect(), too_large)?
            }
            _ => {
                let encoded = if kind == "gif" { gif(side_by_side(reels)) } else { apng(&side_by_side(reels)) };
                encoded.map_err(|cause| Error::new(format!("cannot encode the picture: {cause}")))?
            }
        };
        output::write(&[(out.to_owned(), bytes)], &takes.read)?;
        self.finish(&takes, (), vec![out.to_owned()])
    }
}

/// The part of the take that is asked for.
fn range(frames: &Frames, options: &SheetOptions) -> Result<[f32; 2]> {
    let [from, to] = options.seconds.unwrap_or([0.0, frames.duration()]);
    if !(from >= 0.0 && from <= to && from <= frames.duration()) {
        let error = Diagnostic::error(format!("the take has nothing from {from} to {to} seconds"));
        return Err(error.help(format!("it runs from 0 to {:.2}", frames.duration())).into());
    }
    Ok([from, to.min(frames.duration())])
}

/// The take's own frames, evenly spread, each with the number that `check` knows it by.
fn stills(frames: &Frames, options: &SheetOptions) -> Result<Vec<(String, Inputs)>> {
    let ([from, to], count) = (range(frames, options)?, options.frames.unwrap_or(STRIP_FRAMES));
    let nearest = |still: usize| frames.nearest(from + (to - from) * still as f32 / (count - 1).max(1) as f32);
    let mut chosen: Vec<usize> = (0..count).map(nearest).collect();
    chosen.dedup();
    let label = |frame: usize| format!("{:.2} s \u{b7} frame {frame}", frames.seconds[frame]);
    Ok(chosen.into_iter().map(|frame| (label(frame), frames.inputs[frame].clone())).collect())
}

fn moments(frames: &Frames, options: &SheetOptions, warnings: &mut Vec<Diagnostic>) -> Result<Vec<f32>> {
    let ([from, mut to], step) = (range(frames, options)?, f32::from(FRAME_MILLISECONDS) / 1000.0);
    if options.seconds.is_none() && to > USUAL_SECONDS {
        let note =
            Diagnostic::info(format!("the picture plays the first {USUAL_SECONDS} of the take's {to:.1} seconds"));
        warnings.push(note.help("`--seconds FROM,TO` chooses others, or more"));
        to = USUAL_SECONDS;
    }
    let count = ((to - from) / step).round() as usize + 1;
    if count > MOST_FRAMES {
        let error = Diagnostic::error(format!("a picture cannot play {:.0} seconds", to - from));
        return Err(error.help(format!("the most is {:.0}", (MOST_FRAMES - 1) as f32 * step - 0.5)).into());
    }
    Ok((0..count).map(|frame| from + frame as f32 * step).collect())
}

/// There is at least one reel, and all are alike in length and size.
fn side_by_side(mut reels: Vec<Vec<RgbImage>>) -> Vec<RgbImage> {
    if reels.len() == 1 {
        return reels.remove(0);
    }
    let (width, height) = reels[0][0].dimensions();
    let joined = |frame: usize| {
        let mut whole = RgbImage::new(width * reels.len() as u32, height);
        (0..)
            .zip(&reels)
            .for_each(|(at, reel)| image::imageops::replace(&mut whole, &reel[frame], at * i64::from(width), 0));
        whole
    };
    (0..reels[0].len()).map(joined).collect()
}

type Encoded = std::result::Result<Vec<u8>, Box<dyn std::error::Error>>;

fn gif(pictures: Vec<RgbImage>) -> Encoded {
    /// One pixel in this many has a say in the palette.
    const SPEED: i32 = 10;

    let (mut bytes, delay) = (Vec::new(), Delay::from_numer_denom_ms(FRAME_MILLISECONDS.into(), 1));
    let mut encoder = GifEncoder::new_with_speed(&mut bytes, SPEED);
    encoder.set_repeat(Repeat::Infinite)?;
    encoder.encode_frames(
        pictures.into_iter().map(|own| Frame::from_parts(DynamicImage::from(own).into(), 0, 0, delay)),
    )?;
    drop(encoder);
    Ok(bytes)
}

fn apng(pictures: &[RgbImage]) -> Encoded {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pictures[0].width(), pictures[0].height());
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_animated(pictures.len() as u32, 0)?;
    encoder.set_frame_delay(FRAME_MILLISECONDS, 1000)?;
    let mut writer = encoder.write_header()?;
    pictures.iter().try_for_each(|picture| writer.write_image_data(picture))?;
    writer.finish()?;
    Ok(bytes)
}
