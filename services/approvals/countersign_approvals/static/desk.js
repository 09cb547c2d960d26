import { followEdits } from "./draft.js";
import { filterQueue } from "./filters.js";
import { useSavedReplies } from "./saved-replies.js";
import { keepTicks } from "./ticks.js";

document.querySelector("#queue [aria-current]")?.scrollIntoView({ block: "nearest" });
filterQueue();
keepTicks();
useSavedReplies();
followEdits();
