import { readAmountsBack } from "./amounts.js";
import { sendForms } from "./forms.js";
import { useKeys } from "./keys.js";
import { keepLive, showLocalTimes } from "./live.js";
import { quoteAndStart } from "./new-request.js";
import { useSearchKey } from "./search.js";
import { previewSomeLines } from "./some-lines.js";

showLocalTimes(document);
sendForms(keepLive());
useKeys();
useSearchKey();
previewSomeLines();
readAmountsBack();
quoteAndStart();
