//! Setting a time in a picker: in its fields, in its columns of hours and minutes, or in its list of times.

use super::Picker;
use crate::browser::failure::Result;
use crate::browser::page::controls::TimeOption;
use crate::content::typed_text::Time;

fn is_half_of_day(option: &TimeOption) -> bool {
    option.text.starts_with(char::is_alphabetic)
}

fn is_afternoon(half: &TimeOption) -> bool {
    half.text.starts_with(['p', 'P'])
}

impl Picker<'_> {
    /// False if the picker does not offer it.
    pub(super) async fn choose_time(&mut self, time: Time) -> Result<bool> {
        let Time { hour, minute, second } = time;
        let calendar = self.calendar();
        match calendar.time_fields[..] {
            _ if !calendar.columns.is_empty() => self.choose_in_columns(time).await,
            [] => Ok(false),
            [field] => {
                let second = second.map(|second| format!(":{second:02}")).unwrap_or_default();
                self.fill(field, format!("{hour:02}:{minute:02}{second}")).await
            }
            _ => {
                let on_clock = if calendar.half_of_day.is_some() { (hour + 11) % 12 + 1 } else { hour };
                for (&field, part) in
                    calendar.time_fields.iter().zip([on_clock, minute, second.unwrap_or_default()])
                {
                    self.fill(field, format!("{part:02}")).await?;
                }
                if let Some(half) =
                    self.calendar().half_of_day.filter(|half| is_afternoon(half) != (hour >= 12))
                {
                    self.press(half.node).await?;
                }
                Ok(true)
            }
        }
    }

    async fn choose_in_columns(&mut self, time: Time) -> Result<bool> {
        let columns = self.calendar().columns;
        let has_halves = columns.iter().flatten().any(is_half_of_day);
        let hour = if has_halves { (time.hour + 11) % 12 + 1 } else { time.hour };
        let mut parts = [hour, time.minute, time.second.unwrap_or_default()].into_iter();
        for at in 0..columns.len() {
            // Each choice may draw the columns anew.
            let Some(column) = self.calendar().columns.get(at).cloned() else { break };
            let part = column.iter().all(|option| option.text.parse::<u32>().is_ok()).then(|| parts.next());
            let is_wanted = |option: &&TimeOption| match part {
                Some(part) => option.text.parse().ok() == part,
                None if is_half_of_day(option) => is_afternoon(option) == (time.hour >= 12),
                None => Time::read(&option.text).is_some_and(|offered| offered.is(time)),
            };
            let Some(option) = column.iter().find(is_wanted) else { return Ok(false) };
            self.press(option.node).await?;
        }
        Ok(true)
    }
}
