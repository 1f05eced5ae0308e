//! The flags that every command takes. Each is also a `JMCP_*` variable and a key of the config.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args};
use tracing::level_filters::LevelFilter;

use super::background::Background;
use super::config::{self, Defaults};
use super::serve::Serving;
use crate::browser::Options;
use crate::browser::page::TreeSource;
use crate::content::hosts::{HostPattern, HostRules};
use crate::engine::PageOptions;
use crate::error::{Error, Result};
use crate::launch::{DEFAULT_VIEWPORT, EngineKind, Grid, LaunchSettings, Origin, address};
use crate::mcp::local::Caller;
use crate::os;
use crate::policy::files::Files;
use crate::policy::guards::{Guards, Remembered};
use crate::tools;

const OF_SERVE: &str = "Options of serve";

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Flags {
    /// Attach to a running browser: 9222, host:9222, an http(s) or ws(s) URL, or a profile folder. Also CDP_URL
    #[arg(long, alias = "browser-url", value_name = "ADDRESS")]
    cdp_url: Option<String>,
    /// A header for the handshake with a hosted browser, as "Name: value"
    #[arg(long, value_name = "HEADER", value_delimiter = '\n')]
    cdp_header: Vec<String>,
    /// Take a browser for each session from this Selenium Grid or WebDriver server
    #[arg(long, value_name = "URL")]
    webdriver_url: Option<String>,
    /// The engine to launch [default: the first one installed]
    #[arg(long, ignore_case = true)]
    pub engine: Option<EngineKind>,
    /// The browser to launch, if not the first one found
    #[arg(long, value_name = "FILE")]
    browser_path: Option<PathBuf>,
    /// One more argument for the launched browser
    #[arg(long, value_name = "ARGUMENT", value_delimiter = '\n', allow_hyphen_values = true)]
    browser_arg: Vec<String>,
    /// Launch without a window (the default)
    #[arg(long, value_parser = BoolishValueParser::new(), num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    headless: Option<bool>,
    /// Launch with a window
    #[arg(long, value_parser = BoolishValueParser::new())]
    headed: bool,
    /// Keep the default session's cookies and storage in this folder
    #[arg(long, value_name = "FOLDER")]
    profile: Option<PathBuf>,
    /// The identity for Camoufox: a flat JSON config, or the output of its Python launch_options()
    #[arg(long, value_name = "FILE")]
    fingerprint: Option<PathBuf>,
    /// Send the launched browser's traffic through this proxy, such as http://user:password@host:8080
    #[arg(long, value_name = "URL")]
    proxy: Option<String>,
    /// The size of a page [default: 1280x720, or the attached browser's own]
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = viewport)]
    viewport: Option<(u32, u32)>,
    /// Open sites whose certificate is not trusted
    #[arg(long, value_parser = BoolishValueParser::new())]
    ignore_https_errors: bool,
    /// JavaScript to run in every document before its own scripts
    #[arg(long, value_name = "FILE", value_delimiter = '\n')]
    init_script: Vec<PathBuf>,
    /// Where the tree comes from: the engine, or a script in the page
    #[arg(long, value_parser = ["native", "script"])]
    tree: Option<String>,
    /// The session of calls that name none
    #[arg(long, value_name = "NAME")]
    session: Option<String>,
    /// Offer only these tools, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    tools: Vec<String>,
    /// The limit on one call
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = |text: &str| seconds(text, 86_400))]
    timeout: Duration,
    /// Where search asks, with {query} for the words
    #[arg(long, value_name = "URL", default_value = Options::SEARCH_URL, value_parser = search_url)]
    search_url: String,
    /// Reach only these hosts, such as example.com,*.example.com
    #[arg(long, value_name = "HOSTS", value_delimiter = ',')]
    allow_host: Vec<HostPattern>,
    /// Never reach these hosts
    #[arg(long, value_name = "HOSTS", value_delimiter = ',')]
    block_host: Vec<HostPattern>,
    /// Let no write, such as a POST or a WebSocket message, leave the agent's tabs
    #[arg(long, value_parser = BoolishValueParser::new())]
    read_only: bool,
    /// Ask a person before a write is sent, or before anything goes to a new site
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = ["writes", "sites"])]
    confirm: Vec<String>,
    /// The hosts that --read-only and --confirm leave alone
    #[arg(long, value_name = "HOSTS", value_delimiter = ',')]
    trust_host: Vec<HostPattern>,
    /// A dotenv file whose values type fills in for {{NAME}}, and no answer shows
    #[arg(long, value_name = "FILE")]
    secrets: Option<PathBuf>,
    /// Where downloads and relative output paths go
    #[arg(long, value_name = "FOLDER")]
    output_dir: Option<PathBuf>,
    /// One more folder in which files may be read and written
    #[arg(long, value_name = "FOLDER", value_delimiter = '\n')]
    allow_path: Vec<PathBuf>,
    /// What goes to standard error: off, error, warn, info, debug or trace
    #[arg(long, value_name = "LEVEL", default_value = "warn", value_parser = log_level)]
    pub log_level: LevelFilter,
    /// Print the answer as JSON
    #[arg(long, value_parser = BoolishValueParser::new())]
    pub json: bool,
    /// Use a browser of this command's own, and leave none running
    #[arg(long, value_parser = BoolishValueParser::new())]
    pub once: bool,
    /// Stop the background browser after this long without a command. serve closes one only if it has no tabs
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = |text: &str| seconds(text, 31_536_000))]
    pub idle_timeout: Duration,
    /// A TOML file with these flags as keys [default: jmcp/config.toml in the user's config folder]
    #[arg(long, short = 'c', value_name = "FILE")]
    pub config: Option<PathBuf>,
    #[command(flatten, next_help_heading = OF_SERVE)]
    pub serving: Serving,
}

fn viewport(text: &str) -> Result<(u32, u32), String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=16_384).contains(side));
    let sides =
        text.split_once(['x', 'X', '×', ',']).and_then(|(width, height)| side(width).zip(side(height)));
    sides.ok_or("write it like 1280x720".into())
}

pub fn seconds(text: &str, most: u32) -> Result<Duration, String> {
    let seconds = text.trim().trim_end_matches('s').parse().ok();
    let seconds = seconds.filter(|seconds| (0.001..=most.into()).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or(format!("give a number of seconds, above 0 and up to {most}"))
}

fn log_level(text: &str) -> Result<LevelFilter, &'static str> {
    let text = text.trim().to_lowercase();
    text.strip_suffix("ing")
        .unwrap_or(&text)
        .parse()
        .map_err(|_| "give off, error, warn, info, debug or trace")
}

fn search_url(text: &str) -> Result<String, String> {
    text.contains("{query}").then(|| text.into()).ok_or("it must hold {query}".into())
}

impl Flags {
    /// Makes every flag global, and gives it its variable and its value from the config. An empty
    /// variable counts as unset.
    pub fn add_to(command: clap::Command, config: &Defaults) -> clap::Command {
        Self::augment_args(command).mut_args(|mut arg| {
            if let Some((_, values)) = config.iter().find(|(id, _)| arg.get_id() == id) {
                arg = arg.default_values(values);
            }
            let variable = format!("JMCP_{}", arg.get_id().as_str().to_uppercase());
            let is_empty = std::env::var_os(&variable).is_some_and(|value| value.is_empty());
            if is_empty { arg.global(true) } else { arg.global(true).env(variable).hide_env_values(true) }
        })
    }

    /// A command with these flags, and without their variables.
    pub fn alone() -> clap::Command {
        Self::augment_args(clap::Command::new("jmcp"))
    }

    pub fn is_of_serve(flag: &Arg) -> bool {
        flag.get_help_heading() == Some(OF_SERVE)
    }

    /// Of `--headed` and `--headless`, the one from the stronger source counts.
    pub fn is_headed(matches: &ArgMatches) -> bool {
        let (rank, headed) = (|flag| matches.value_source(flag), matches.get_flag("headed"));
        match matches.get_one::<bool>("headless") {
            Some(headless) if rank("headless") > rank("headed") => !headless,
            _ if rank("headed") > rank("headless").max(Some(ValueSource::DefaultValue)) => headed,
            headless => headed || headless == Some(&false),
        }
    }

    /// What a command brings along to the background browser.
    pub fn caller(&self, options: &Options) -> Caller {
        let absolute = |path: &PathBuf| std::path::absolute(os::expand_path(path)).ok();
        Caller {
            working: std::env::current_dir().unwrap_or_default(),
            allowed: self
                .allow_path
                .iter()
                .filter_map(absolute)
                .chain(os::temporary_folders(std::env::consts::OS))
                .collect(),
            timeout: options.timeout,
            session: options.session.clone(),
            search_url: options.search_url.clone(),
            closed: Vec::new(),
            aside: false,
            stays: false,
        }
    }

    /// They hold tokens and logins.
    pub fn private_paths(&self) -> Vec<PathBuf> {
        let private = [self.config.clone().or_else(config::usual_path), self.profile.clone()];
        private.iter().flatten().filter_map(|path| std::path::absolute(os::expand_path(path)).ok()).collect()
    }

    fn launch_options(&self, matches: &ArgMatches) -> Result<(Option<EngineKind>, LaunchSettings)> {
        let headed = Self::is_headed(matches);
        let options = LaunchSettings {
            browser_path: self.browser_path.clone(),
            args: self.browser_arg.clone(),
            fingerprint: self.fingerprint.clone(),
            headed,
            hosts: HostRules { allowed: self.allow_host.clone(), blocked: self.block_host.clone() },
            profile: self.profile.clone(),
            proxy: self.proxy.clone().filter(|proxy| !proxy.trim().is_empty()),
            viewport: self.viewport.unwrap_or(DEFAULT_VIEWPORT),
            ..LaunchSettings::default()
        };
        Ok((options.check(self.engine)?, options))
    }

    fn origin(&self, matches: &ArgMatches) -> Result<Origin> {
        let rank = |flag| matches.value_source(flag);
        let (engine, options) = self.launch_options(matches)?;
        let given =
            |value: Option<String>, rank| Some((rank, value.filter(|value| !value.trim().is_empty())?));
        let variable = |name| given(std::env::var(name).ok(), Some(ValueSource::EnvVariable));
        let addresses =
            [variable("CDP_URL"), variable("JMCP_BROWSER_URL"), given(self.cdp_url.clone(), rank("cdp_url"))];
        let port = addresses.into_iter().flatten().max_by_key(|(rank, _)| *rank);
        let grid = given(self.webdriver_url.clone(), rank("webdriver_url"));
        let headers =
            self.cdp_header.iter().map(|header| address::parse_header(header)).collect::<Result<_>>()?;
        match (port, grid) {
            (None, None) => Ok(Origin::Launch { engine, options }),
            _ if !options.hosts.is_empty() || options.proxy.is_some() => Err(Error::Input(
                "jmcp cannot hold a browser that it did not start to --allow-host, --block-host or --proxy. Leave \
                 them out, or leave out --cdp-url, CDP_URL and --webdriver-url."
                    .into(),
            )),
            _ if self.fingerprint.is_some() => Err(Error::Input(
                "--fingerprint is set when Camoufox is launched, so it cannot go with --cdp-url, CDP_URL or \
                 --webdriver-url. Leave one out."
                    .into(),
            )),
            (Some((own, address)), grid) if grid.as_ref().is_none_or(|(other, _)| own > *other) => {
                Ok(Origin::Attach { address, headers, viewport: self.viewport })
            }
            (port, Some((own, url))) if port.as_ref().is_none_or(|(other, _)| own > *other) => {
                Grid::new(&url, headers, self.engine, &options).map(Origin::Grid)
            }
            _ => Err(Error::Input("Give either --cdp-url or --webdriver-url, not both.".into())),
        }
    }

    /// `confined` is for callers on other machines.
    pub fn options(&self, matches: &ArgMatches, confined: bool) -> Result<Options> {
        let open = if confined { Files::confined } else { Files::new };
        let mut files = open(self.output_dir.clone(), self.allow_path.clone())?;
        let secrets =
            self.secrets.as_deref().map(|path| files.read_secrets(path)).transpose()?.unwrap_or_default();
        self.private_paths().iter().for_each(|path| files.withhold(path));
        files.withhold(&Background::folder());
        let options = Options {
            guards: Guards::default(),
            origin: self.origin(matches)?,
            own_browser: self.launch_options(matches)?,
            pages: PageOptions {
                init_scripts: Files::read_scripts(&self.init_script)?,
                ignores_https_errors: self.ignore_https_errors,
                ..PageOptions::default()
            },
            files,
            secrets,
            tools: tools::offer(&self.tools)?,
            timeout: self.timeout,
            session: self.session.clone().filter(|name| !name.is_empty()),
            tree: self
                .tree
                .as_ref()
                .map(|tree| if tree == "script" { TreeSource::Script } else { TreeSource::Native }),
            search_url: self.search_url.clone(),
        };
        options.with_guards(self.guards())
    }

    pub fn guards(&self) -> Guards {
        let confirms = |what| self.confirm.iter().any(|given| given == what);
        Guards {
            read_only: self.read_only,
            confirms_writes: confirms("writes"),
            confirms_sites: confirms("sites"),
            trusted: self.trust_host.clone(),
            remembered: Remembered::of_user().filter(|_| !self.serving.is_remote()),
        }
    }
}
