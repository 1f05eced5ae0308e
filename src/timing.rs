//! Every fixed wait and time limit, each with its reason.

use std::time::Duration;

/// Declares [`Timing`] and [`TIMING`] together, so that a value stands beside its reason.
macro_rules! timing {
    ($($(#[doc = $reason:literal])+ $field:ident = $milliseconds:expr;)*) => {
        /// The waits and limits that no flag sets.
        pub struct Timing {
            $($(#[doc = $reason])+ pub $field: Duration,)*
        }

        pub const TIMING: Timing = Timing { $($field: Duration::from_millis($milliseconds),)* };
    };
}

timing! {
    // Calls, tabs and sessions

    /// The limit on one call without `--timeout`. MCP clients commonly give up after 60 s.
    call_limit = 30_000;
    /// A call that took longer than this may have used enough memory to be worth giving back.
    heavy_call = 400;
    /// `wait` without `timeout_ms`, which leaves most of a call's time for reading the page.
    wait_limit = 10_000;
    /// Between two checks of a `wait`'s conditions: about two frames.
    wait_poll = 30;
    /// A page that does not answer a trivial call within this is held by a script or a dialog.
    page_response = 500;
    /// Between two checks for a dialog in another tab. Each check may cost `page_response`.
    other_tab_dialog_poll = 700;
    /// For a step's dialog to open after the step has returned, as one from a timer does.
    planned_dialog = 1000;
    /// For the browser to confirm that a tab has closed. A hung renderer never does.
    tab_close = 3000;
    /// For a tab's title in `list_tabs`, which a stuck page must not hold up.
    tab_title = 500;
    /// For the other tabs to take a new route, login or emulation. A busy one takes it once it is free.
    other_tab_setting = 2000;
    /// For another tab's `localStorage`, on an engine where each tab has its own. A busy tab is left out.
    other_tab_storage = 1000;
    /// For a session that is closed in the background, so that a silent browser cannot delay the exit for ever.
    session_close = 10_000;
    /// For the tabs in an attached browser to close at the exit, which a client waits for.
    sessions_close_at_exit = 2000;
    /// The longest pause between two checks for idle sessions, so that a long limit is still kept to closely.
    idle_poll = 10_000;

    // Before the input

    /// For a target to be there, visible, still, enabled and under the pointer. Covers slow transitions.
    actionability = 3000;
    /// Between two looks at a target: about two frames, so that motion shows.
    actionability_poll = 35;
    /// A target that is still moving after this pulses for ever, and is as still as it will get.
    endless_motion = 1000;
    /// For a file chooser to open after the click on its button.
    file_chooser = 1500;
    /// For a framework to show typed text, or to move on to the next box of a code.
    typing_catch_up = 150;
    /// Between two readings of a field that is catching up.
    typing_poll = 10;
    /// A navigation that shows no sign of starting within this was within a frame, or was called off.
    navigation_start = 1000;

    // After the input

    /// For all that an action started. The answer then names what is still loading.
    settle_limit = 3000;
    /// How long a document that changed by a timer must then stay as it is: about four frames.
    settle_quiet = 70;
    /// Between two checks for signs of life: about one frame.
    settle_poll = 20;
    /// Before asking again while one document replaces another, which takes a moment only.
    document_swap = 2;
    /// For the next animation frame. A document that is hidden, or may not run scripts, draws none.
    animation_frame = 100;
    /// For a first reaction. Debounced handlers cannot be seen, and 300 ms is their most common delay.
    linger = 340;
    /// The same after typing, whose debounce starts at the last key's release.
    linger_after_typing = 380;
    /// The same for suggestion lists, which often wait 300 ms before they even send their request.
    linger_for_suggestions = 520;
    /// The same after hovering, as tooltips wait longer than debounced handlers do.
    linger_after_hover = 680;
    /// The same after scrolling. Lists that load more mostly throttle, and do not debounce.
    linger_after_scroll = 160;
    /// A browser that takes longer over a trivial call is busy, and the page's timers and requests wait with it.
    busy_browser = 50;
    /// The most that a busy browser adds to a linger.
    busy_browser_allowance = 1000;
    /// How long a new page may show nothing, or a loading notice, before it is told as it is.
    blank_page = 1500;
    /// For a navigation that the page asked for. That of a `mailto:` link never starts.
    navigation_intent = 300;
    /// For a tab that the page asked for to open and get its address.
    new_tab = 1000;
    /// For an iframe to load. Most are advertisements, and not worth the whole `settle_limit`.
    iframe_load = 1500;
    /// A response body that has been silent this long is a stream, or one that the page does not read.
    body_silence = 250;
    /// A response body that flows for longer than this is a stream.
    body_flow = 1200;
    /// A request that starts within this of the input is the input's doing, even if the page also polls with it.
    prompt_request = 80;

    // Reading

    /// For an iframe to report its changes. One that hangs must not take its page with it.
    iframe_read = 2500;
    /// The same for an iframe that hung the last time, so that it does not slow every call.
    hung_iframe_read = 150;
    /// The growth of the pause between two tries to read a document that is being replaced.
    stale_read_backoff = 10;
    /// For the body of a request or response, which the browser may never give.
    body_read = 3000;
    /// For the line diff, which then falls back to a coarser one. Its worst case is quadratic.
    diff_limit = 200;
}
