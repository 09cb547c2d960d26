import { sendForms } from "./forms.js";
import { useKeys } from "./keys.js";
import { keepLive, showLocalTimes } from "./live.js";

showLocalTimes(document);
sendForms(keepLive());
useKeys();
