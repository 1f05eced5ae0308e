//! The notes of an effect, a line each.

use super::caveats::{caveat, page_request};
use super::lines::label;
use super::operations::{field_content, options, scroll_position};
use super::session::{steps_not_run, tab_list};
use crate::browser::outcome::{Log, Note, Pending};
use crate::browser::tab::{DialogFate, DownloadFate, SideEvent};
use crate::content::caveat::Caveat;
use crate::content::text::{clip, count, quote, quote_clipped};

pub(super) fn note(note: &Note) -> String {
    match note {
        Note::UntrustedInput => {
            "this engine's input cannot reach it, so the page got untrusted events".into()
        }
        Note::ClickByScript => {
            "the page changed during the press, so the click came as an untrusted event".into()
        }
        Note::OnlyBlurred => {
            "the click itself changed nothing: this came of leaving the field before it".into()
        }
        Note::SentAsBytes => "sent as bytes, with untrusted events: the browser has another disk".into(),
        Note::NoHoverStyles => "scripts were told, but this engine applies no :hover styles".into(),
        Note::UseSelect => "to choose one of its options, use select".into(),
        Note::PlaceholderTyped => "{{…}} was typed as it stands, since jmcp has no --secrets".into(),
        Note::Spilled(fields) => format!("it went on into {}", count(*fields, "more field")),
        Note::Handled(difference) => super::flow::handled(difference),
        Note::Unread => "the page does not say what it now holds, so this could not be read back".into(),
        Note::ReadInPart => "it draws only part of its text, so only that was read back".into(),
        Note::ChosenBefore(labels) => format!("chosen before that: {}", options(labels)),
        Note::ListLeftOpen => "its list does not close".into(),
        Note::PickerLeftOpen => "its picker is still open, and may have a button that takes the value".into(),
        Note::CellNotCommitted => {
            "only the cell's editor has it so far: Enter or a button may commit it".into()
        }
        Note::OnCanvas => {
            "this is drawn on a canvas, whose text cannot be read: use screenshot to see it".into()
        }
        Note::FieldHolds(content) => format!("but it holds {}", field_content(content)),
        Note::TargetInvalid(message) => format!("validation: it says {}", quote_clipped(message, 200)),
        Note::Invalid { field, message } => {
            format!(
                "validation: {} says {}",
                field.as_ref().map_or("a field".into(), label),
                quote_clipped(message, 200)
            )
        }
        Note::Side(event) => side_event(event),
        Note::DownloadedPdf { url, start } => {
            format!("the PDF begins {}; markdown with url {url} reads it", quote(start))
        }
        Note::NewTab(tab) => format!("opened a new tab: tab_id={} {}", tab.id, tab.url),
        Note::FailedRequest(request) => {
            let outcome = request.status.map(|status| status.to_string()).or(request.failure.clone());
            format!("failed request: {} {} {}", request.method, request.url, outcome.unwrap_or_default())
        }
        Note::Uncaught(message) => format!("uncaught error: {}", quote(message)),
        Note::MoreIn(Log::Network) => "and more: see network_requests".into(),
        Note::MoreIn(Log::Console) => "and more: see console".into(),
        Note::AsksForFile => "it asks for a file: use upload on it".into(),
        Note::StillLoading(all) => {
            format!("still loading: {}", all.iter().map(pending).collect::<Vec<_>>().join(", "))
        }
        Note::Dropped => "it opens no file chooser, so they were dropped on it".into(),
        Note::Streaming(url) => format!("a response keeps streaming, so more may follow: {}", clip(url, 100)),
        Note::Notice { text, gone: true } => format!("a notice came and went: {}", quote_clipped(text, 300)),
        Note::Notice { text, gone: false } => {
            format!("a notice had come before this: {}", quote_clipped(text, 300))
        }
        Note::Caveat(one) => caveat(one),
        Note::NoMatch(query) => super::reading::no_match(query),
        Note::ModalOpened => "a modal dialog now covers the page".into(),
        Note::ModalClosed => "the modal dialog has closed".into(),
        Note::Title(title) => format!("the title is now {}", quote_clipped(title, 200)),
        Note::Selection(text) if text.is_empty() => "no text is selected any more".into(),
        Note::Selection(text) => format!("the selected text is {}", quote_clipped(text, 100)),
        Note::ScrolledTo(position) => format!("it scrolled{}", scroll_position(*position)),
        Note::Reformatted => "the editor's formatting changed".into(),
        Note::MovedTo(to) => {
            format!("it now has the box {:.0} {:.0} {:.0} {:.0}", to.x, to.y, to.width, to.height)
        }
        Note::Redrawn => "the drawing changed: snapshot with boxes lists its shapes".into(),
        Note::Focus(element) => format!("the focus is on {}", label(element)),
    }
}

/// Whether they say what a page is that has no lines.
pub(super) fn names_media(notes: &[Note]) -> bool {
    notes.iter().any(|note| matches!(note, Note::Caveat(Caveat::Media(_) | Caveat::Pdf(_))))
}

/// For a read, where they stand apart from the page's own text.
pub(super) fn in_brackets(notes: &[Note]) -> Vec<String> {
    notes.iter().map(|one| format!("({})", note(one))).collect()
}

fn pending(pending: &Pending) -> String {
    match pending {
        Pending::Request(request) => format!("{} {}", request.method, clip(&request.url, 100)),
        Pending::Destination(url) => clip(url, 200).into(),
        Pending::Download(name) => format!("the download {}", quote_clipped(name, 80)),
        Pending::Frame => "a frame".into(),
        Pending::Navigation => "a navigation".into(),
        Pending::NewTab => "a new tab".into(),
        Pending::Page => "the page".into(),
        Pending::Parsing => "the document".into(),
        Pending::Animation => "an animation".into(),
        Pending::Mutations => "changes to the page".into(),
    }
}

fn side_event(event: &SideEvent) -> String {
    match event {
        SideEvent::DialogPassed { dialog, fate } => {
            let fate = match fate {
                DialogFate::Accepted => "was accepted, as you had asked",
                DialogFate::Shown => "was shown",
                DialogFate::DismissedAsPlanned => "was dismissed, as you had asked",
                DialogFate::DismissedByEngine => {
                    "was dismissed, as this engine cannot keep one open. To accept it, call dialog and then repeat the action"
                }
            };
            format!("{} dialog {} {fate}", dialog.kind, quote_clipped(&dialog.message, 500))
        }
        SideEvent::Download { name, fate, .. } => {
            let name = quote_clipped(name, 120);
            match fate {
                DownloadFate::Saved { path, bytes } => {
                    format!("downloaded {name} to {} ({bytes} bytes)", path.display())
                }
                DownloadFate::NotKept(error) => format!("the download {name} could not be kept: {error}"),
                DownloadFate::Failed => format!("the download {name} failed"),
                DownloadFate::OnBrowsersMachine => {
                    format!(
                        "downloaded {name} on the browser's machine, from which it cannot be brought here"
                    )
                }
            }
        }
        SideEvent::Asked(request) => page_request(request),
        SideEvent::PopupRefused => "a new tab was closed at once: this session has too many".into(),
        SideEvent::BrowserLost(tabs) => {
            format!(
                "The browser had exited or the connection to it was lost, and with it {}.",
                tab_list(tabs)
            )
        }
        SideEvent::NotKept(lost) => {
            super::state::omissions("not kept when the browser was closed", lost).join("\n")
        }
        SideEvent::NotSeeded(missed) => super::state::omissions("not set in this tab", missed).join("\n"),
        SideEvent::HandedBack => "the person has handed the tab back".into(),
        SideEvent::BatchDropped(progress) => format!(
            "the dialog that held up a batch was closed in the browser, so {} did not run",
            steps_not_run(progress).unwrap_or_default()
        ),
    }
}
