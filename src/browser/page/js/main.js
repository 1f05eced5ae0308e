// Starts the helper in a document. It is the only module that does anything by being loaded.

import { watchScrolling } from "./activity.js";
import { watchBlurs } from "./field_blur.js";
import { watchFileInputs } from "./file_input.js";
import { METHODS, invoke } from "./invoke.js";
import { watchLayers } from "./layers.js";
import { setLayout } from "./layout.js";
import { holdLayoutOfTextFile } from "./long_text.js";
import { observeOnceParsed } from "./mutations.js";
import { watchPresses } from "./press_guard.js";
import { watchInput } from "./settling.js";
import { watchTypedFields } from "./typed_fields.js";
import { watchTypedValues } from "./typed_values.js";
import { watchKeys } from "./typing.js";
import { watchUnseenChanges } from "./unseen_changes.js";
import { watchSubmissions } from "./validation.js";
import { watchInteractions } from "./vitals.js";
import { WITH_LAYOUT } from "./with_layout.js";

// The first call says if the engine has none.
setLayout(WITH_LAYOUT);
holdLayoutOfTextFile();
observeOnceParsed();
// The guards stop events, so those that only watch come first.
watchInput();
watchSubmissions();
watchTypedFields();
watchInteractions();
watchScrolling();
watchLayers();
watchUnseenChanges();
watchBlurs();
watchTypedValues();
watchPresses();
watchKeys();
watchFileInputs();

export const helper = Object.assign(invoke, { methods: METHODS });
