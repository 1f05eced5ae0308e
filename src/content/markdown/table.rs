//! Tables: data becomes a grid with one header row, and layout becomes the blocks it held.

use scraper::ElementRef;

use super::clean::{Cleaner, is_one_of, is_unread, number};
use super::tree::{Kind, Node, into_blocks, into_inline, joined, plain_text};

/// Spans reach no further, or a few bytes of HTML could ask for a vast grid.
const MAX_SPANNED_COLUMNS: usize = 64;
/// A cell that spans rows is repeated in each, so that a row reads alone, unless it is longer than this.
const MAX_REPEATED_BYTES: usize = 120;
/// Without a header to say otherwise, a longer cell is a part of the page.
const MAX_DATA_CELL_BYTES: usize = 1500;

struct Cell {
    blocks: Vec<Node>,
    is_header: bool,
    columns: usize,
    rows: usize,
}

type Row = Vec<Cell>;

pub fn blocks(cleaner: &Cleaner, table: ElementRef, depth: usize) -> Vec<Node> {
    let mut blocks = vec![Node::leaf(Kind::Paragraph)];
    let mut rows = Vec::new();
    let mut footer = Vec::new();
    for part in table.child_elements() {
        match part.value().name() {
            "caption" => blocks.extend(into_blocks(cleaner.children(part, depth + 1))),
            "tfoot" => footer.extend(read_rows(cleaner, part, depth)),
            _ => rows.extend(read_rows(cleaner, part, depth)),
        }
    }
    rows.extend(footer);

    let header_rows = header_rows(&rows);
    if is_layout(table, &rows, header_rows > 0) {
        blocks.extend(rows.into_iter().flat_map(layout_row));
    } else {
        blocks.push(data_table(rows, header_rows));
    }
    blocks
}

fn read_rows(cleaner: &Cleaner, group: ElementRef, table_depth: usize) -> Vec<Row> {
    let group_rows: Vec<_> = group.child_elements().filter(|row| row.value().name() == "tr").collect();
    let mut rows = Vec::new();
    for (index, row) in group_rows.iter().enumerate() {
        let rows_left = group_rows.len() - index;
        let mut cells = Vec::new();
        for cell in row.child_elements().filter(|cell| !is_unread(*cell)) {
            let span = |name| number(cell, name).and_then(|span| usize::try_from(span).ok()).unwrap_or(1);
            cells.push(Cell {
                blocks: into_blocks(cleaner.children(cell, table_depth + 3)),
                is_header: cell.value().name() == "th" || group.value().name() == "thead",
                columns: span("colspan").max(1),
                // Zero means to the end of the group.
                rows: if span("rowspan") == 0 { rows_left } else { span("rowspan").min(rows_left) },
            });
        }
        rows.push(cells);
    }
    rows
}

fn header_rows(rows: &[Row]) -> usize {
    let is_header = |row: &&Row| {
        row.iter().any(|cell| cell.is_header)
            && row.iter().all(|cell| cell.is_header || cell.blocks.is_empty())
    };
    let leading = rows.iter().take_while(is_header).count();
    if leading == rows.len() { leading.min(1) } else { leading }
}

fn is_layout(table: ElementRef, rows: &[Row], has_header: bool) -> bool {
    if table.attr("role").is_some_and(|role| is_one_of(role, "presentation none")) {
        return true;
    }
    let is_page_part = |cell: &Cell| {
        let is_structure =
            |block: &Node| matches!(block.kind, Kind::Heading(_) | Kind::Code { .. } | Kind::Table);
        cell.blocks.iter().any(is_structure) || plain_text(&cell.blocks).len() > MAX_DATA_CELL_BYTES
    };
    if rows.iter().all(|row| row.len() < 2) {
        return !has_header || rows.iter().flatten().any(is_page_part);
    }
    let holds_table = || table.descendent_elements().skip(1).any(|inner| inner.value().name() == "table");
    let has_row_headers = rows.iter().flatten().any(|cell| cell.is_header);
    !has_header && (rows.iter().flatten().any(is_page_part) || !has_row_headers && holds_table())
}

/// Cells that each hold one paragraph were one line on the screen, and stay one.
fn layout_row(row: Row) -> Vec<Node> {
    let is_line = row.iter().all(|cell| cell.blocks.len() < 2);
    let blocks: Vec<Node> = row.into_iter().flat_map(|cell| cell.blocks).collect();
    if is_line && blocks.iter().all(|block| block.kind == Kind::Paragraph) {
        return vec![Node::new(Kind::Paragraph, joined(blocks, " "))];
    }
    blocks
}

fn data_table(rows: Vec<Row>, header_rows: usize) -> Node {
    let mut grid = grid(rows, header_rows);
    let width = grid.iter().map(Vec::len).max().unwrap_or(0);
    let body = grid.split_off(header_rows);

    // Markdown has exactly one header row: several are merged, and a missing one is left blank.
    let header = (0..width).map(|column| {
        let mut titles: Vec<Node> = grid.iter().filter_map(|row| row.get(column).cloned()).collect();
        titles.retain(|title| !title.is_blank());
        titles.dedup();
        Node::new(Kind::Cell, joined(titles, " / "))
    });
    let mut rows = vec![Node::new(Kind::Row { header: true }, header.collect())];
    let body = body.into_iter().map(|cells| Node::new(Kind::Row { header: false }, cells));
    rows.extend(body.filter(|row| !row.is_blank()));
    Node::new(Kind::Table, rows)
}

/// Puts every cell in its column.
fn grid(rows: Vec<Row>, header_rows: usize) -> Vec<Vec<Node>> {
    // For each column, the cell that reaches down into it, and the row before which it ends.
    let mut spans: Vec<Option<(Node, usize)>> = vec![None; MAX_SPANNED_COLUMNS];
    let mut grid = Vec::new();
    for (index, row) in rows.into_iter().enumerate() {
        let from_above = |spans: &[Option<(Node, usize)>], column: usize| {
            spans.get(column)?.as_ref().filter(|(_, end)| index < *end).map(|(cell, _)| cell.clone())
        };
        let mut line = Vec::new();
        for cell in row {
            while let Some(above) = from_above(&spans, line.len()) {
                line.push(above);
            }
            let content = Node::new(Kind::Cell, into_inline(cell.blocks));
            let is_short = plain_text(&content.children).len() <= MAX_REPEATED_BYTES;
            let repeat = |wanted| if wanted && is_short { content.clone() } else { Node::leaf(Kind::Cell) };
            let columns = cell.columns.min(MAX_SPANNED_COLUMNS.saturating_sub(line.len())).max(1);
            for offset in 0..columns {
                let titles_column = index < header_rows;
                if let Some(span) = spans.get_mut(line.len()).filter(|_| cell.rows > 1) {
                    *span = Some((repeat(offset == 0 || titles_column), index + cell.rows));
                }
                line.push(if offset == 0 { content.clone() } else { repeat(titles_column) });
            }
        }
        let mut rest: Vec<_> =
            (line.len()..MAX_SPANNED_COLUMNS).map(|column| from_above(&spans, column)).collect();
        while rest.pop_if(|cell| cell.is_none()).is_some() {}
        line.extend(rest.into_iter().map(|cell| cell.unwrap_or(Node::leaf(Kind::Cell))));
        grid.push(line);
    }
    grid
}
