//! What kind of thing a node is.

use serde::Deserialize;
use strum::{Display, EnumString, IntoStaticStr};

/// The roles of ARIA, and a few for what it has no word for. Each is printed as its name in lower case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(Deserialize, Display, EnumString, IntoStaticStr)]
#[serde(from = "String")]
#[strum(serialize_all = "lowercase")]
#[rustfmt::skip]
pub enum Role {
    /// A mere container, and in an outline, plain text. Any role that is not listed here counts as this.
    #[default]
    #[strum(serialize = "")]
    Plain,
    Alert, AlertDialog, Application, Article, Banner, Blockquote, Button, Caption, Cell, Checkbox, Code, ColumnHeader,
    Combobox, Complementary, ContentInfo, Definition, Deletion, Dialog, Document, Emphasis, Feed, Figure, Form, Grid,
    GridCell, Group, Heading, Image, Insertion, Link, List, Listbox, ListItem, Log, Main, Mark, Marquee, Math, Menu,
    MenuBar, MenuItem, MenuItemCheckbox, MenuItemRadio, Meter, Navigation, Note, Option, Paragraph, ProgressBar, Radio,
    RadioGroup, Region, Row, RowGroup, RowHeader, ScrollBar, Search, Searchbox, Separator, Slider, SpinButton, Status,
    Strong, Subscript, Superscript, Switch, Tab, Table, TabList, TabPanel, Term, Textbox, Time, Timer, Toolbar, Tooltip,
    Tree, TreeGrid, TreeItem,
    #[strum(serialize = "doc-noteref")] NoteRef,
    #[strum(serialize = "doc-backlink")] BackLink,
    #[strum(serialize = "doc-biblioref")] BiblioRef,
    #[strum(serialize = "doc-glossref")] GlossRef,
    Abbr, Audio, Canvas, Clock, Color, Date, DateTime, Iframe, Label, Text, Video,
    /// The list of a native drop-down.
    Options,
    /// An element that has only a listener or a pointer cursor.
    Clickable,
    /// Something drawn that has no words.
    Shape,
    /// One that has no line.
    Element,
}

impl From<String> for Role {
    fn from(name: String) -> Self {
        Self::named(&name)
    }
}

impl Role {
    pub fn named(name: &str) -> Self {
        name.parse().unwrap_or_default()
    }

    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// It can be acted on by its role alone.
    pub fn is_control(self) -> bool {
        use Role::*;
        self.takes_text()
            || self.is_tick()
            || matches!(
                self,
                Button | Link | Listbox | Option | MenuItem | MenuItemCheckbox | MenuItemRadio | Tab
            )
            || matches!(self, TreeItem | Canvas | Video | Audio | NoteRef | BackLink | BiblioRef | GlossRef)
    }

    pub fn takes_text(self) -> bool {
        use Role::*;
        matches!(self, Textbox | Searchbox | Combobox | SpinButton | Slider | Date | DateTime | Clock | Color)
    }

    pub fn is_tick(self) -> bool {
        matches!(self, Self::Checkbox | Self::Radio | Self::Switch)
    }

    /// It flows with the text around it.
    pub fn is_inline(self) -> bool {
        use Role::*;
        matches!(
            self,
            Emphasis | Strong | Code | Mark | Time | Subscript | Superscript | Insertion | Deletion | Abbr
        )
    }

    /// It says something even without a name.
    pub fn is_structure(self) -> bool {
        use Role::*;
        self.is_table()
            || self.is_record()
            || self.is_dialog()
            || self.is_margin()
            || matches!(
                self,
                Heading | Alert | Main | Search | TabList | Menu | MenuBar | Tree | Iframe | Article
            )
            || matches!(self, Tooltip | ProgressBar | Meter | RadioGroup)
    }

    /// A landmark beside the main content.
    pub fn is_margin(self) -> bool {
        matches!(self, Self::Banner | Self::Navigation | Self::Complementary | Self::ContentInfo)
    }

    pub fn is_dialog(self) -> bool {
        matches!(self, Self::Dialog | Self::AlertDialog)
    }

    pub fn is_table(self) -> bool {
        matches!(self, Self::Table | Self::Grid | Self::TreeGrid)
    }

    pub fn is_record(self) -> bool {
        matches!(self, Self::Row | Self::ListItem)
    }

    pub fn is_cell(self) -> bool {
        matches!(self, Self::Cell | Self::GridCell | Self::ColumnHeader | Self::RowHeader)
    }
}
