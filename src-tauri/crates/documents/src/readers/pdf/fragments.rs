//! Joins the glyphs of a page into stretches of text that share a line.

use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::object::Dict;
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, SoftMask,
};

/// Glyph coordinates per font size.
const UNITS_PER_EM: f64 = 1000.0;
// Distances, in font sizes.
const WORD_GAP: f64 = 0.14;
const COLUMN_GAP: f64 = 1.0;
/// Justified text has wider gaps, told from those of a table by the line above running across.
const JUSTIFIED_GAP: f64 = 1.8;
/// Raised and lowered characters stay in their line.
pub(super) const SAME_LINE: f64 = 0.55;
/// Fewer curves than this are a page's decoration; more are a drawing, or text as outlines.
const MIN_DRAWING_SEGMENTS: usize = 200;

/// Text on one line with no wide gap. Positions are along and across its writing direction.
pub(super) struct Fragment {
    pub(super) text: String,
    pub(super) left: f64,
    pub(super) right: f64,
    /// Grows downwards.
    pub(super) baseline: f64,
    pub(super) size: f64,
    pub(super) direction: Vec2,
}

#[derive(Default)]
pub(super) struct Collector {
    /// In the order of drawing, which nearly always is the order of reading.
    pub(super) fragments: Vec<Fragment>,
    /// Whether the page shows anything that is not readable text.
    pub(super) has_graphics: bool,
    path_segments: usize,
    has_pending_space: bool,
    /// The start, length and first character of the last run.
    last_run: Option<(Point, usize, u32)>,
    marked_depth: usize,
    /// The text that the author gave for the glyphs of a marked stretch, and the stretch's depth.
    replacement: Option<(String, usize)>,
}

/// Where a glyph stands, in the terms of a [`Fragment`].
struct Place {
    left: f64,
    right: f64,
    baseline: f64,
    size: f64,
    direction: Vec2,
}

impl Place {
    fn of(transform: Affine, advance: f64, mode: WritingMode) -> Self {
        let [a, b, c, d, x, y] = transform.as_coeffs();
        let (across, up) = (Vec2::new(a, b), Vec2::new(c, d));
        let (step, advance) =
            if mode == WritingMode::Vertical { (-up, UNITS_PER_EM) } else { (across, advance) };
        let scale = step.hypot2().sqrt();
        let direction = step / scale;
        let origin = Vec2::new(x, y);
        let left = origin.dot(direction);
        Self {
            left,
            right: left + advance * scale,
            baseline: direction.cross(origin),
            size: up.hypot2().sqrt() * UNITS_PER_EM,
            direction,
        }
    }
}

impl Collector {
    fn push(&mut self, text: &str, place: Place) {
        if !text.is_empty() && text.chars().all(char::is_whitespace) {
            self.has_pending_space = true;
            return;
        }
        let has_space = std::mem::take(&mut self.has_pending_space);
        if let Some((last, earlier)) = self.fragments.split_last_mut() {
            let size = last.size.max(place.size);
            let gap = (place.left - last.right) / size;
            let is_on_line = last.direction.dot(place.direction) > 0.99
                && (place.baseline - last.baseline).abs() < SAME_LINE * size;
            let is_spanned = earlier.last().is_some_and(|above| {
                above.left < last.right
                    && above.right > place.right
                    && (0.0..1.5 * size).contains(&(last.baseline - above.baseline))
            });
            let widest = if is_spanned { JUSTIFIED_GAP } else { COLUMN_GAP };
            if is_on_line && (-COLUMN_GAP..widest).contains(&gap) {
                if gap > WORD_GAP || (has_space && gap > -WORD_GAP) {
                    last.text.push(' ');
                }
                push_composing(&mut last.text, text, gap < -WORD_GAP);
                last.right = last.right.max(place.right);
                if place.size > last.size {
                    (last.size, last.baseline) = (place.size, place.baseline);
                }
                return;
            }
        }
        if !text.is_empty() {
            let Place { left, right, baseline, size, direction } = place;
            let text = text.to_owned();
            self.fragments.push(Fragment { text, left, right, baseline, size, direction });
        }
    }

    /// Bold and outlined text is often the same run drawn twice.
    fn repeats_last_run(&mut self, run: &GlyphRun<'_, '_>, page: Affine) -> bool {
        let Some(first) = run.glyphs().first() else { return true };
        let transform = page * first.transform();
        let this = (transform * Point::ZERO, run.glyphs().len(), first.char_code());
        let tolerance = transform.determinant().abs().sqrt() * UNITS_PER_EM * 0.08;
        self.last_run.replace(this).is_some_and(|(start, length, code)| {
            (length, code) == (this.1, this.2) && start.distance(this.0) < tolerance
        })
    }
}

/// TeX draws `ü` as an accent and a letter on top of each other.
fn push_composing(line: &mut String, text: &str, overlaps: bool) {
    let accent = line.chars().next_back().filter(|_| overlaps).and_then(combining_form);
    if let Some(accent) = accent {
        line.pop();
        line.push_str(if text == "ı" { "i" } else { text });
        line.push(accent);
    } else if let Some(accent) = text.chars().next().filter(|_| overlaps).and_then(combining_form) {
        line.push(accent);
    } else {
        line.push_str(text);
    }
}

fn combining_form(accent: char) -> Option<char> {
    Some(match accent {
        '`' => '\u{300}',
        '´' => '\u{301}',
        'ˆ' => '\u{302}',
        '˜' => '\u{303}',
        '˘' => '\u{306}',
        '¨' => '\u{308}',
        '˚' => '\u{30A}',
        'ˇ' => '\u{30C}',
        '¸' => '\u{327}',
        _ => return None,
    })
}

impl<'a> Device<'a> for Collector {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        if self.repeats_last_run(run, props.transform) {
            return;
        }
        for glyph in run.glyphs() {
            let advance = match &**glyph {
                Glyph::Outline(glyph) => glyph.advance_width(),
                Glyph::Type3(glyph) => glyph.advance_width(),
            };
            let advance = advance.map_or(UNITS_PER_EM / 2.0, f64::from);
            let place = Place::of(props.transform * glyph.transform(), advance, run.writing_mode());
            if !(place.size > 0.0 && place.left.is_finite() && place.baseline.is_finite()) {
                continue;
            }
            if let Some((text, _)) = &mut self.replacement {
                let text = std::mem::take(text);
                self.push(&text, place);
                continue;
            }
            match glyph.as_unicode() {
                Some(BfString::Char(one)) => self.push(one.encode_utf8(&mut [0; 4]), place),
                Some(BfString::String(several)) => self.push(&several, place),
                // Bitmap fonts name their glyphs at will, but mostly keep the codes of Latin-1.
                None if matches!(**glyph, Glyph::Type3(_)) && glyph.char_code() >= 32 => {
                    let character = char::from(glyph.char_code() as u8);
                    self.push(character.encode_utf8(&mut [0; 4]), place);
                }
                None => self.has_graphics = true,
            }
        }
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        self.marked_depth += 1;
        if self.replacement.is_none() {
            let text =
                properties.and_then(|properties| super::text_entry(properties, "ActualText"));
            self.replacement = text.map(|text| (text, self.marked_depth));
        }
    }

    fn end_marked_content(&mut self) {
        self.replacement.take_if(|(_, depth)| *depth == self.marked_depth);
        self.marked_depth = self.marked_depth.saturating_sub(1);
    }

    fn draw_image(&mut self, _: Image<'a, '_>, _: ImageDrawProps<'a>) {
        self.has_graphics = true;
    }

    fn draw_path(&mut self, path: &BezPath, _: DrawProps<'a>, _: &DrawMode) {
        self.path_segments += path.elements().len();
        self.has_graphics |= self.path_segments >= MIN_DRAWING_SEGMENTS;
    }

    fn draw_rect(&mut self, _: &Rect, _: DrawProps<'a>, _: &DrawMode) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn push_clip_rect(&mut self, _: &Rect) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'a>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
    }
    fn pop_transparency_group(&mut self) {}
}
