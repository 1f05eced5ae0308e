//! Finds the lines that form a table. A value's column is where it lies on the page, so an empty cell stays empty.

use std::ops::Range;

use hayro_interpret::kurbo::Rect;

use super::glyphs::Glyph;
use super::lines::{Line, MOST_CELL_LINES};
use super::words;

/// In ems, the most between two rows.
const ROW_GAP: f64 = 3.0;
/// So many lines with one cell may lie between two rows.
const MOST_LOOSE_LINES: usize = 3;
/// So many lines of a page's header or footer may lie between the two parts of a table.
const MARGIN_LINES: usize = 3;

/// So many lines above a header may have the headings of several columns.
const MOST_HEADER_LINES: usize = 3;

pub struct Table {
    /// The lines that it takes the place of.
    pub lines: Range<usize>,
    pub rows: Rows,
}

/// The part of a line between two wide gaps or rules.
struct Span<'a> {
    glyphs: &'a [Glyph],
    across: Range<f64>,
    line: &'a Line,
}

/// Lines that were drawn one after another and lie side by side: a row, if they are in a table.
struct Band<'a> {
    lines: Range<usize>,
    spans: Vec<Span<'a>>,
    /// The highest and the lowest baseline.
    top: f64,
    bottom: f64,
}

type Rows = Vec<Vec<String>>;
pub type Columns = Vec<Range<f64>>;

fn overlap(one: &Range<f64>, other: &Range<f64>) -> bool {
    one.start < other.end && other.start < one.end
}

fn lie_in(cells: &[Range<f64>], columns: &Columns) -> bool {
    cells.iter().all(|cell| columns.iter().filter(|column| overlap(cell, column)).count() == 1)
}

fn union(ranges: impl Iterator<Item = Range<f64>>) -> Columns {
    let mut columns: Columns = ranges.collect();
    columns.sort_by(|one, other| one.start.total_cmp(&other.start));
    columns.dedup_by(|next, column| {
        let joins = next.start < column.end;
        if joins {
            column.end = column.end.max(next.end);
        }
        joins
    });
    columns
}

fn is_number(text: &str) -> bool {
    text.contains(char::is_numeric) && !text.contains(char::is_alphabetic)
}

pub fn is_header(first_row: &[String]) -> bool {
    !first_row.iter().any(|cell| is_number(cell))
}

/// `open` has the columns of a table that ended the last page, and gets those of this one. Without them, a column
/// that is empty on this page would be lost.
pub fn find(lines: &[Line], rules: &[Rect], open: &mut Columns) -> Vec<Table> {
    let (bands, earlier) = (bands(lines, rules), std::mem::take(open));
    let (mut tables, mut at) = (Vec::new(), 0);
    while let Some(band) = bands.get(at) {
        if spans_next_header(&bands[at..], rules) {
            at += 1;
            continue;
        }
        let own = band.columns();
        let goes_on =
            at <= MARGIN_LINES && earlier.len() > 2 && band.is_row_in(&earlier) && lie_in(&own, &earlier);
        let start = if goes_on { union(own.into_iter().chain(earlier.clone())) } else { own };
        let (count, mut columns) = aligned(&bands[at..], start);
        let rows = &bands[at..at + count];
        match (goes_on || is_table(rows, &columns)).then(|| table(rows, &mut columns, rules)).flatten() {
            Some(mut table) => {
                let taken = tables.last().map_or(0, |last: &Table| last.lines.end);
                for pair in bands[..=at].windows(2).rev().take(MOST_HEADER_LINES) {
                    let is_free = pair[0].lines.start >= taken && pair[1].follows(&pair[0]);
                    if !is_free || add_headings(&mut table, &pair[0], &columns, rules).is_none() {
                        break;
                    }
                }
                tables.push(table);
                at += count;
                if bands.len() - at <= MARGIN_LINES {
                    *open = columns;
                }
            }
            None => at += 1,
        }
    }
    tables
}

/// Headings that lie between the columns that they span would make columns of their own. So the first band is left
/// for the table under it to take, if that repeats its own headings for each.
fn spans_next_header(bands: &[Band], rules: &[Rect]) -> bool {
    let [above, header, ..] = bands else { return false };
    let texts = || header.spans.iter().map(|span| words::text(span.glyphs)).collect::<Vec<_>>();
    if above.spans.len() >= header.spans.len()
        || !header.follows(above)
        || !is_header(&texts())
        || !repeats(&texts())
    {
        return false;
    }
    let (count, mut columns) = aligned(&bands[1..], header.columns());
    let rows = &bands[1..=count];
    is_table(rows, &columns)
        && table(rows, &mut columns, rules)
            .is_some_and(|mut table| add_headings(&mut table, above, &columns, rules).is_some())
}

fn repeats(header: &[String]) -> bool {
    (1..header.len()).any(|at| header[..at].contains(&header[at]))
}

/// Puts the headings of `band`, which lies above the table, before those of the columns that each spans. Rules tell
/// which those are, or else that it is centred over them. `None` if the band is no part of the header.
fn add_headings(table: &mut Table, band: &Band, columns: &Columns, rules: &[Rect]) -> Option<()> {
    let middle = |range: &Range<f64>| range.start.midpoint(range.end);
    let cell = |span: &Span| {
        let rules = || rules_across(span.line, rules);
        let left = rules().filter(|x| *x < span.across.start + 0.5).reduce(f64::max)?;
        Some(left..rules().filter(|x| *x > span.across.end - 0.5).reduce(f64::min)?)
    };
    let cells: Option<Columns> = band.spans.iter().map(cell).collect();
    let is_right_to_left = words::is_right_to_left(&table.rows.concat().concat());
    let header = table.rows.first_mut().filter(|header| is_header(header))?;
    let repeats = repeats(header);
    let mut headings = Vec::new();
    for (at, span) in band.spans.iter().enumerate() {
        let is_under = |column: &usize| {
            let across = &columns[*column];
            let distance = |span: &Span| (middle(&span.across) - middle(across)).abs();
            match &cells {
                Some(cells) => cells[at].contains(&middle(across)),
                None if *column == 0 => overlap(across, &span.across),
                None => band.spans.iter().all(|other| distance(other) >= distance(span)),
            }
        };
        let under: Vec<usize> = (0..columns.len()).filter(is_under).collect();
        let whole = columns[*under.first()?].start..columns[*under.last()?].end;
        let is_centred = (middle(&whole) - middle(&span.across)).abs() < 1.5 * span.line.size;
        let is_placed = under.len() == 1 || is_centred || cells.is_some() && repeats;
        // A title lies over all the columns.
        if !is_placed || under.len() == columns.len() {
            return None;
        }
        headings.push((span, under));
    }
    let groups = headings.iter().filter(|(_, under)| under.len() > 1).count();
    let is_corner = cells.is_some() && headings.iter().all(|(_, under)| header[under[0]].is_empty());
    if !is_corner && groups < if cells.is_some() { 1 } else { 2 } {
        return None;
    }
    for (span, under) in headings.into_iter().rev() {
        for column in under {
            let cell = &mut header[if is_right_to_left { columns.len() - 1 - column } else { column }];
            *cell = format!("{} {cell}", words::text(span.glyphs)).trim_end().into();
        }
    }
    table.lines.start = band.lines.start;
    Some(())
}

/// In ems, the least gap between two cells. It must be wider on a page whose spaces are gaps too, as TeX's are.
fn cell_gap(lines: &[Line]) -> f64 {
    let pairs = || lines.iter().flat_map(|line| line.glyphs.windows(2));
    let is_space =
        |pair: &&[Glyph]| (words::SPACE..0.45).contains(&((pair[1].left - pair[0].right) / pair[0].size));
    let has_gaps = pairs().filter(is_space).count() > pairs().filter(|pair| pair[0].is_blank()).count();
    if has_gaps { 0.9 } else { 0.45 }
}

fn rules_across(line: &Line, rules: &[Rect]) -> impl Iterator<Item = f64> {
    let crosses = |rule: &&Rect| line.angle == 0 && rule.y0 < line.y - line.size / 2.0 && rule.y1 > line.y;
    rules.iter().filter(crosses).map(|rule| rule.center().x)
}

fn spans<'a>(line: &'a Line, rules: &[Rect], cell_gap: f64) -> Vec<Span<'a>> {
    let rules: Vec<f64> = rules_across(line, rules).collect();
    let mut parts: Vec<(Range<usize>, Range<f64>)> = Vec::new();
    for (at, glyph) in line.glyphs.iter().enumerate().filter(|(_, glyph)| !glyph.is_blank()) {
        let goes_on = |(glyphs, across): &&mut (Range<usize>, Range<f64>)| {
            // A space may be stretched to fill a line.
            let most = if glyphs.end < at { 1.3 } else { cell_gap };
            glyph.left - across.end < most * glyph.size
                && !rules.iter().any(|x| (across.end - 0.5..glyph.left + 0.5).contains(x))
        };
        match parts.last_mut().filter(goes_on) {
            Some((glyphs, across)) => (glyphs.end, across.end) = (at + 1, across.end.max(glyph.right)),
            None => parts.push((at..at + 1, glyph.left..glyph.right)),
        }
    }
    parts.into_iter().map(|(glyphs, across)| Span { glyphs: &line.glyphs[glyphs], across, line }).collect()
}

fn bands<'a>(lines: &'a [Line], rules: &[Rect]) -> Vec<Band<'a>> {
    let (mut bands, cell_gap): (Vec<Band>, _) = (Vec::new(), cell_gap(lines));
    for (at, line) in lines.iter().enumerate() {
        let mut band =
            Band { lines: at..at + 1, spans: spans(line, rules, cell_gap), top: line.y, bottom: line.y };
        // The next cell of a row starts further up than the last one ended.
        let is_beside = |earlier: &&Band| {
            let is_clear = |span: &Span| {
                span.line.y < line.y - line.size / 2.0
                    || !band.spans.iter().any(|own| overlap(&own.across, &span.across))
            };
            lines[earlier.lines.start].angle == line.angle
                && earlier.bottom > line.y - 0.8 * line.size
                && earlier.spans.iter().all(is_clear)
        };
        let first = bands.len() - bands.iter().rev().take(MOST_CELL_LINES + 1).take_while(is_beside).count();
        let reach = MOST_CELL_LINES as f64 * line.size;
        let is_near =
            |earlier: &Band| earlier.top - line.y < reach / 2.0 && earlier.bottom - line.y < 1.5 * reach;
        if bands.len() - first <= MOST_CELL_LINES && bands.get(first).is_some_and(is_near) {
            for mut earlier in bands.drain(first..).rev() {
                earlier.spans.append(&mut band.spans);
                (earlier.top, earlier.bottom) = (earlier.top.min(band.top), earlier.bottom.max(band.bottom));
                band = Band { lines: earlier.lines.start..at + 1, ..earlier };
            }
        }
        bands.push(band);
    }
    bands
}

impl Band<'_> {
    fn columns(&self) -> Columns {
        union(self.spans.iter().filter(|span| !self.heads_several(span)).map(|span| span.across.clone()))
    }

    /// A heading above two others.
    fn heads_several(&self, span: &Span) -> bool {
        let is_under = |other: &Span| other.line.y > span.line.y && overlap(&other.across, &span.across);
        let is_next = |one: &Span, next: &Span| std::ptr::eq(one.line, next.line);
        self.spans.windows(2).any(|pair| is_next(&pair[0], &pair[1]) && pair.iter().all(is_under))
    }

    fn gap(&self, above: &Self) -> f64 {
        self.top - above.bottom
    }

    fn has_digits(&self) -> bool {
        self.spans.iter().flat_map(|span| span.glyphs).any(|glyph| glyph.text.starts_with(char::is_numeric))
    }

    fn follows(&self, above: &Self) -> bool {
        self.spans.first().zip(above.spans.first()).is_some_and(|(own, other)| {
            own.line.angle == other.line.angle
                && (0.0..(ROW_GAP + 1.0) * own.line.size).contains(&self.gap(above))
        })
    }

    /// None of its cells lies across two columns, and no column holds two of them.
    fn fits(&self, columns: &Columns) -> bool {
        let own = self.columns();
        let meets_one = |cells: &Columns, others: &Columns| {
            cells.iter().all(|cell| others.iter().filter(|other| overlap(cell, other)).count() < 2)
        };
        meets_one(&own, columns) && meets_one(columns, &own)
    }

    fn is_row_in(&self, columns: &Columns) -> bool {
        self.columns().len() > 1 && self.fits(columns)
    }

    /// Its first cell lies across columns, as that of a total does, and the others are in theirs.
    fn is_total_in(&self, columns: &Columns) -> bool {
        let own = self.columns();
        let is_shared = |column| own.iter().filter(|cell| overlap(cell, column)).count() > 1;
        own.len() > 1 && lie_in(&own[1..], columns) && !columns.iter().any(is_shared)
    }
}

/// How many of the first bands share their columns, and those columns.
fn aligned(bands: &[Band], mut columns: Columns) -> (usize, Columns) {
    let mut count = 1;
    if columns.len() < 2 {
        return (count, columns);
    }
    for (at, pair) in (1..).zip(bands.windows(2)) {
        let (above, band) = (&pair[0], &pair[1]);
        // The next table's values must not come under this one's headings.
        let is_apart = at > count || at > 1 && band.gap(above) > 1.4 * above.gap(&bands[at - 2]);
        let is_new = band.spans.len() > 1
            && (!lie_in(band.columns().get(1..).unwrap_or_default(), &columns)
                || bands[count - 1].has_digits() && !band.has_digits());
        if !band.follows(above) || at - count > MOST_LOOSE_LINES || is_apart && is_new {
            break;
        }
        let is_indented = band.spans.iter().all(|span| span.across.start >= columns[0].end);
        if band.is_row_in(&columns) || at == count && count > 1 && is_indented && band.fits(&columns) {
            (count, columns) = (at + 1, union(columns.into_iter().chain(band.columns())));
        } else if count > 1 && band.is_total_in(&columns) {
            count = at + 1;
        // One line across the columns may be a subheading, if the rows go on after it.
        } else if !band.fits(&columns)
            && (count < 2 || at > count || columns.len() < 3 || band.columns().len() > 1)
        {
            break;
        }
    }
    (count, columns)
}

/// There is enough of it, and it is not code with its line numbers.
fn is_table(bands: &[Band], columns: &Columns) -> bool {
    let full_rows = bands.iter().filter(|band| band.columns().len() > 1).count();
    let is_line_number = |span: &Span| {
        span.glyphs.iter().all(|glyph| glyph.size < 0.85 * span.line.size && is_number(&glyph.text))
    };
    let numbered = bands.iter().filter(|band| band.spans.first().is_some_and(is_line_number)).count();
    full_rows >= if columns.len() > 2 { 2 } else { 3 } && 2 * numbered <= full_rows
}

/// `None` if it is a list with its bullets or numbers.
fn table(bands: &[Band], columns: &mut Columns, rules: &[Rect]) -> Option<Table> {
    let mut rows: Rows = Vec::new();
    for (at, band) in bands.iter().enumerate() {
        let is_wrapped = at > 0
            && band.spans.len() == 1
            && band.top - bands[at - 1].bottom < 1.4 * band.spans[0].line.size;
        for row in rows_of(band, columns) {
            let column = row.iter().position(|cell| !cell.is_empty()).unwrap_or_default();
            let is_words = |cell: &str| cell.contains(char::is_alphabetic);
            let above = rows.last_mut().map(|above| &mut above[column]);
            match above.filter(|above| is_wrapped && column > 0 && is_words(above) && is_words(&row[column]))
            {
                Some(above) => append(above, &row[column]),
                None => rows.push(row),
            }
        }
    }
    if is_header(rows.first()?) {
        let rules: Vec<f64> = rules_across(bands[0].spans.first()?.line, rules).collect();
        join_ruled(&mut rows, columns, &rules);
        if let Some(joined) = joined_by_elimination(rows.clone(), columns.clone()) {
            (rows, *columns) = joined;
        }
    }
    if words::is_right_to_left(&rows.concat().concat()) {
        rows.iter_mut().for_each(|row| row.reverse());
    }
    let is_marker =
        |cell: &str| cell.chars().count() < 2 || cell.len() < 6 && cell.ends_with(['.', ')', ']']);
    let is_list = rows.iter().all(|row| row.len() < 3 && is_marker(&row[0]));
    let lines = bands.first()?.lines.start..bands.last()?.lines.end;
    (!is_list).then_some(Table { lines, rows })
}

fn append(cell: &mut String, text: &str) {
    let is_unspaced = cell.ends_with(words::is_cjk) && text.starts_with(words::is_cjk);
    if !cell.is_empty() && !is_unspaced {
        cell.push(' ');
    }
    cell.push_str(text);
}

/// One row, unless it has numbers above each other. Those are never one value, so then each baseline is a row.
fn rows_of(band: &Band, columns: &Columns) -> Rows {
    let column = |span: &Span| {
        columns.iter().position(|column| column.end > span.across.start).unwrap_or(columns.len() - 1)
    };
    let mut cells = Vec::new();
    for span in &band.spans {
        let first = column(span);
        let last = columns
            .iter()
            .rposition(|column| overlap(column, &span.across))
            .filter(|_| band.heads_several(span));
        cells.extend(
            (first..=last.unwrap_or(first)).map(|column| (span.line, column, words::text(span.glyphs))),
        );
    }
    cells.sort_by(|one, other| one.0.y.total_cmp(&other.0.y));
    let numbers_in = |column| cells.iter().filter(|cell| cell.1 == column && is_number(&cell.2)).count();
    let is_stacked = (0..columns.len()).any(|column| numbers_in(column) > 1);
    let row = |cells: &[(&Line, usize, String)]| {
        let mut row = vec![String::new(); columns.len()];
        cells.iter().for_each(|(_, column, text)| append(&mut row[*column], text));
        row
    };
    cells.chunk_by(|one, next| !is_stacked || next.0.y - one.0.y < one.0.size / 2.0).map(row).collect()
}

/// Makes one column of the one at `first` and the next. No row has text in both.
fn join(rows: &mut Rows, columns: &mut Columns, first: usize) {
    for row in rows {
        let next = row.remove(first + 1);
        row[first].push_str(&next);
    }
    columns[first].end = columns.remove(first + 1).end;
}

/// A heading that is aligned otherwise than its values may not lie above them, but it lies between the same rules.
fn join_ruled(rows: &mut Rows, columns: &mut Columns, rules: &[f64]) {
    for first in (0..columns.len().saturating_sub(1)).rev() {
        let before = first.checked_sub(1).map_or(f64::MIN, |before| columns[before].end);
        let after = columns.get(first + 2).map_or(f64::MAX, |after| after.start);
        let (one, next) = (&columns[first], &columns[first + 1]);
        let has_rule = |from: f64, to: f64| rules.iter().any(|x| (from - 0.5..to + 0.5).contains(x));
        let is_one_cell =
            has_rule(before, one.start) && !has_rule(one.end, next.start) && has_rule(next.end, after);
        if is_one_cell && rows.iter().all(|row| row[first].is_empty() || row[first + 1].is_empty()) {
            join(rows, columns, first);
        }
    }
}

/// Without rules, values without a heading take the one beside them that has no values, where no other could be
/// meant. `None` unless that leaves them all with one. The first column needs none.
fn joined_by_elimination(mut rows: Rows, mut columns: Columns) -> Option<(Rows, Columns)> {
    while let (header, body) = rows.split_first()?
        && header.iter().skip(1).any(String::is_empty)
    {
        let has_no_values = |at: &usize| *at < header.len() && body.iter().all(|row| row[*at].is_empty());
        let with_only_heading = |values: usize| {
            let mut headings = [values - 1, values + 1].into_iter().filter(has_no_values);
            Some(headings.next().filter(|_| headings.next().is_none())?.min(values))
        };
        let first = (1..header.len()).filter(|at| header[*at].is_empty()).find_map(with_only_heading)?;
        join(&mut rows, &mut columns, first);
    }
    Some((rows, columns))
}
