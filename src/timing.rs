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
    // A person beside the agent

    /// A one-time code with less time left would run out before the form is sent.
    code_margin = 5000;
    /// Between two looks of the live view at the tabs and calls, and between two of its screenshots.
    view_poll = 250;
    /// For a page to take a person's input or give a screenshot. A dialog or a busy script can keep it from either.
    view_command = 3000;
    /// A tab that a person took unasked goes back to the agent when no view has been open for this long.
    view_abandoned = 60_000;

    // Guards

    /// For the other requests of an action, so that a person is asked about them together.
    question_gathering = 60;
    /// A question that nobody has answered by then is denied.
    question_limit = 600_000;
    /// For the agent to repeat an action whose request was allowed too late for its page.
    unused_approval = 120_000;
    /// For a browser to tell that a request which has just been let go was aborted meanwhile.
    allowed_request_abort = 1000;
    /// A request that starts so long after a step has ended is still its doing, as a debounced save is.
    late_request = 3000;
    /// How far a page's timer may be off its period, besides a share of it.
    timer_jitter = 60;
    /// For the event that tells which document a paused request is from.
    request_event = 500;
    /// For Firefox to announce the tab of a paused request. A request without one is refused.
    guarded_tab_announcement = 10_000;
    /// For the request that a connection was opened ahead of.
    proxy_clearance = 5000;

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
    /// For the pictures and fonts of a page that `audit` has opened. An LCP past this is poor in any case.
    audit_load = 5000;
    /// For the view of a new route. A router changes the address first, and may draw in many small steps.
    route_draw = 1000;
    /// For a flow's target or outcome on a page that is idle. It covers a debounce, a retry and a slow animation.
    flow_patience = 5000;
    /// How long a text that a flow does not expect may stay beside the outcome, as a spinner's caption does.
    flow_passing_text = 700;
    /// A write that starts so long after a recorded step still belongs to it.
    flow_late_write = 5500;
    /// How often `flow save` looks for the outcome of its last step.
    flow_late_poll = 150;
    /// How long a run stays on a page whose last press sent no request, since it may have written over a socket.
    flow_unseen_write = 1000;
    /// For the browser to confirm that a tab has closed. A hung renderer never does.
    tab_close = 3000;
    /// For a tab's title in `list_tabs`, which a stuck page must not hold up.
    tab_title = 500;
    /// For the other tabs to take a new route, login or emulation. A busy one takes it once it is free.
    other_tab_setting = 2000;
    /// For an open document to give or take its storage. A busy one is left out, and named.
    other_tab_storage = 5000;
    /// For an empty page to open and to give or take one origin's storage. A locked database never does.
    storage_visit = 15_000;
    /// For a tab to take the loaded `sessionStorage`, which leaves its `goto` time for the page.
    storage_seeds = 15_000;
    /// For a session's storage to leave an idle browser, and again to enter the next.
    storage_carry = 120_000;
    /// How often a profile's session cookies are saved, in case its browser is killed.
    profile_cookies_poll = 5000;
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
    /// For a page to accept files that are dragged over it. The browser may tell it a frame later.
    file_drag = 300;
    /// For a framework to show typed text, or to move on to the next box of a code.
    typing_catch_up = 150;
    /// Between two readings of a field that is catching up.
    typing_poll = 10;
    /// For a terminal to echo what was typed, which goes to its server and back.
    terminal_echo = 1000;
    /// For a list to offer its options, or what was typed into it, after the page has settled.
    filtered_options = 1000;
    /// For scrolling through a list in search of an option. Several values must still fit in `call_limit`.
    list_scan = 10_000;
    /// For a branch of a list to load its options.
    branch_load = 3000;
    /// For turning a picker to its date. It must fit in `call_limit`.
    picker_limit = 20_000;
    /// For scrolling until a text comes. It must fit in `call_limit`.
    scroll_search = 22_000;
    /// For a list that has been scrolled to its end to load more.
    more_rows = 1500;
    /// For stepping a slider to its value.
    slider_limit = 10_000;
    /// For an app on a canvas to attach itself to a field that has got the focus, which it does a few frames later.
    canvas_field = 200;
    /// How long an item of a list is held still before it is moved. Lists that want that mostly ask for 100 to 500 ms.
    drag_hold = 600;
    /// Enter is released after this at the latest, if the page draws no frame.
    enter_held = 500;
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
    /// The longest timer that a reader waits for on a new page with little text. Half a second is a common delay.
    timers_of_sparse_page = 550;
    /// The same on a page that has content already. Most pages set some timer, and each of them pays this.
    timers_of_full_page = 200;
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
    /// For lazy images to load before a full-page screenshot.
    lazy_content = 3000;
    /// For the line diff, which then falls back to a coarser one. Its worst case is quadratic.
    diff_limit = 200;

    // Getting data out

    /// For rows that a page says, or its requests show, to be loading.
    rows_loading = 12_000;
    /// For a list that has been scrolled to its end to ask for more. Feeds often wait a second on a timer.
    late_rows = 1500;
    /// The same once the text after the list has changed or ends in dots, or something there keeps moving.
    announced_rows = 5000;
    /// For a page of a pager to add the rest of its rows, or its pager.
    rest_of_page = 600;
    /// For a page to draw the rows that a request has brought.
    rows_drawn = 200;
    /// For a browser's PDF viewer to have its file.
    pdf_viewer = 10_000;
    /// For the file of a PDF to arrive in its tab. A call that ends sooner leaves the wait to the next.
    pdf_arrival = 90_000;
    /// For the text of a PDF, after which the pages that were read are used. Leaves a call half of its time.
    pdf_text = 15_000;
    /// For one page of a crawl, so that a slow one does not keep its tab from the others.
    crawled_page = 12_000;
    /// The first pause between a crawl's requests after a 429 without `Retry-After`. It doubles with each.
    crawl_backoff = 500;

    // Drivers

    /// A tab without an opener that appears within this of a page's input, or of its request for one, is its popup.
    popup_attribution = 2000;
    /// The same for a Firefox tab that loads before it is announced. Short, as a wrong guess costs `new_tab`.
    unannounced_tab_attribution = 500;
    /// For the error page after a failed load, or the load after a leave guard. Neither always comes.
    follow_up_load = 2000;
    /// For Chromium to confirm `Browser.close`, which it does before it saves anything.
    chromium_close = 1000;
    /// For Firefox or Camoufox to end a session or exit. Firefox forgets a `session.end` that is hung up on.
    firefox_close = 3000;
    /// For a Lightpanda page to give its cookies. A busy one gives them the next time.
    cookie_sync = 500;
    /// For Firefox to remove jmcp's user contexts. The end of the session, which frees the port, waits behind it.
    user_context_removal = 700;
    /// For somebody else's Firefox to open a tab. Camoufox over BiDi may never answer.
    tab_creation = 3000;
    /// The same once it has failed to, since it will probably fail again.
    tab_creation_after_hang = 500;
    /// For a blank tab to be found, or opened by a script, instead. A browser with no web page has none to give.
    blank_tab = 10_000;
    /// Between two listings of the tabs meanwhile, each of which is a round trip.
    blank_tab_poll = 50;
    /// For Firefox to bring a tab forward. It waits for the tab that was there, which may be busy.
    firefox_tab_activation = 500;
    /// The longest that one tab's input keeps Firefox's focus from the others, as a dialog can hold it for ever.
    focus_for_input = 2000;
    /// The same for a tab that is opening. Longer than `tab_creation`, so that it covers a hang too.
    focus_for_opening = 5000;
    /// For Camoufox to bring a tab forward, which queues behind every tab's mouse commands.
    camoufox_tab_activation = 1000;
    /// Between two checks whether a dialog holds Camoufox's one mouse. One that is answered sooner fails no call.
    mouse_queue_poll = 5000;
    /// For a new Camoufox page to report that it is ready. One that never does may work all the same.
    page_ready = 10_000;
    /// For Camoufox to name a new page's top frame, without which it cannot be navigated.
    top_frame_attach = 5000;
    /// For a Camoufox frame to get its isolated world. Between two documents it has none.
    isolated_world = 2000;
    /// For the text of a logged object on Camoufox. Later messages wait behind it.
    console_preview = 1000;
    /// For Camoufox to say whether a file chooser takes several files. A busy page's is taken to want one.
    file_chooser_details = 2000;
    /// For a Camoufox page to report its new size, which one with a spoofed window never does.
    viewport_resize = 5000;

    // Starting, reaching and ending a browser

    /// For a TCP connection to a browser or a Grid. A port behind a firewall is silent, and does not refuse.
    tcp_connect = 5000;
    /// A proxy has its own connection to make first.
    proxy_tunnel = 15_000;
    /// A download that brings nothing for this long has stopped.
    download_stall = 60_000;
    /// For `/json/version`. What listens there may be no HTTP server, and never answer.
    endpoint_discovery = 5000;
    /// For Chromium or Firefox to publish its debug port. A first start on a loaded machine is slow.
    debug_port = 30_000;
    /// For Lightpanda to listen. It has no profile to make first.
    lightpanda_port = 20_000;
    /// For a launched browser's first reply. Under `call_limit`, so that the error can quote its output.
    launched_first_reply = 25_000;
    /// For the first reply of a browser that is already running, and so has no start to finish.
    attached_first_reply = 15_000;
    /// Between two checks of a browser's port or exit. Each start and stop is late by half of it.
    process_poll = 5;
    /// For a browser that failed to start to exit, so that the error can give its status.
    failed_start_exit = 1000;
    /// For the rest of its output. A child that outlives it keeps the pipe open.
    failed_start_output = 200;
    /// For a browser to write a kept profile and exit, before it is killed.
    profile_save = 3000;
    /// Between two tries to remove a browser's temporary folder, to which dying processes can still add.
    scratch_removal_retry = 20;
    /// For a Grid to give a browser: as long as it keeps a request in its queue.
    grid_queue = 300_000;
    /// Between two commands that keep a Grid's session. It ends one after some silent minutes, and sees no socket.
    grid_keep_alive = 20_000;
    /// For a Grid to answer a keep-alive or the end of a session. The exit waits for the latter.
    grid_command = 5000;
    /// For a Grid session's BiDi socket to open and take the subscriptions, which is several round trips.
    grid_bidi_join = 20_000;
    /// For a client of the filter proxy to name its destination, so that a silent one does not keep a socket.
    proxy_handshake = 10_000;
    /// For each of a host's addresses, so that a silent one leaves the next time within `call_limit`.
    proxy_connect = 8000;
    /// How long a failed connection explains a failed request to that host. An older one may have another cause.
    proxy_failure_memory = 10_000;
    /// Before the filter proxy accepts again when it is out of descriptors, so that it does not spin.
    proxy_accept_retry = 50;

    /// Between two pings of a browser on another machine or port. They also keep an idle tunnel open.
    heartbeat = 5000;
    /// A ping without an answer for this long ends the connection. It may queue behind a large reply.
    silent_connection = 15_000;
    /// For the ping that tells a silent connection from a busy page, when a call has run out of time.
    ping_reply = 2000;

    // The command line, the MCP server and `verify`

    /// Before a spinner shows. On a quicker call it would only flicker.
    spinner_delay = 300;
    /// Between two frames of the spinner, which looks smooth at about twelve a second.
    spinner_frame = 80;
    /// For URLs on standard input when there is a page to read instead. Agents' shells leave it open and silent.
    piped_urls = 200;
    /// The same with no page to read, when a slow command before the pipe is the likelier cause.
    piped_urls_without_page = 5000;
    /// For the background browser's server to listen, which may first have to wait for an older one to end.
    background_start = 20_000;
    /// For that server to end after each signal. Longer than `session_close`, so that it can end in order.
    background_stop = 15_000;
    /// Between two checks of that server's socket or lock. A first command is late by half of it.
    background_poll = 3;
    /// How long a remote client's idle session lasts without `--session-ttl`. Such a client may leave unannounced.
    session_ttl = 1_800_000;
    /// For the calls under way when standard input ends. A script that pipes in requests closes it at once.
    answers_after_input_ends = 3000;
    /// Between two progress notifications, whose count is the seconds that a call has taken.
    progress_interval = 1000;
    /// How long a client may cache the lists of tools, prompts and templates, which only a restart changes.
    list_cache = 3_600_000;
    /// For the head of an HTTP request, from the connection's start or its last answer, so that a client that stalls
    /// does not keep its connection.
    http_head = 30_000;
    /// The same for the body, which may be some megabytes.
    http_body = 60_000;
    /// How long a web page may cache a CORS preflight, which spares it one before each call.
    cors_preflight_cache = 600_000;
    /// The limit on a whole `verify` run, which must answer before MCP clients give up at 60 s.
    verify_limit = 45_000;
    /// Between two measurements of that run's memory and processes. Each walks every process of the system.
    verify_poll = 200;
    /// For that run's process to exit by itself, and so remove its browser, before it is killed.
    verify_exit = 2000;
    /// For its processes and files to be gone: `verify_exit`, and as long again after the kill.
    verify_cleanup = 4000;
    /// Between two checks for that, which the answer waits on.
    verify_cleanup_poll = 10;
}
