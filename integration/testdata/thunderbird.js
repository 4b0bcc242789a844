// What a person does in Thunderbird, through the calls that its menus make. Each
// function returns when Thunderbird shows the result, which the server may not have yet.
// A folder is "imap/PATH" or "local/PATH", and a message is known by its subject.

const { MailServices } = ChromeUtils.importESModule("resource:///modules/MailServices.sys.mjs");
const { setTimeout } = ChromeUtils.importESModule("resource://gre/modules/Timer.sys.mjs");

const imap = MailServices.accounts.getIncomingServer("server1");
const local = MailServices.accounts.localFoldersServer;

// until polls find, and returns the first thing that it finds.
async function until(what, find) {
  for (const deadline = Date.now() + 30000; Date.now() < deadline; ) {
    const found = await find();
    if (found) {
      return found;
    }
    await new Promise(wake => setTimeout(wake, 20));
  }
  throw new Error(`gave up waiting for ${what}`);
}

// finished calls start with a listener for a URL or a copy, and waits for the end.
function finished(start) {
  return new Promise((resolve, reject) => {
    const stop = status => (status ? reject(new Error(`${start} ended with ${status.toString(16)}`)) : resolve());
    start({
      QueryInterface: ChromeUtils.generateQI(["nsIUrlListener", "nsIMsgCopyServiceListener"]),
      OnStartRunningUrl() {},
      OnStopRunningUrl: (_, status) => stop(status),
      onStartCopy() {},
      onProgress() {},
      setMessageKey() {},
      getMessageId: () => "",
      onStopCopy: stop,
    });
  });
}

function folder(path) {
  const [server, ...names] = path.split("/");
  const child = (parent, name) => parent?.subFolders.find(f => f.name.toLowerCase() == name.toLowerCase());
  return until(path, () => names.reduce(child, { imap, local }[server].rootFolder));
}

async function message(path, subject) {
  const from = await folder(path);
  return until(`${subject} in ${path}`, () => [...from.messages].find(m => m.subject == subject));
}

function logIn(password) {
  imap.password = password;
  imap.performExpand(null);
}

// fetched is finished for a request that is safe to repeat. A folder has room for one
// listener, which Thunderbird's own work may displace, so one that hears nothing asks again.
function fetched(start) {
  const silence = () => new Promise(wake => setTimeout(wake, 3000, false));
  return until(start, () => Promise.race([finished(start).then(() => true), silence()]));
}

// open gets a folder's changes, and the headers of its new mail.
async function open(path) {
  const box = await folder(path);
  await fetched(done => box.QueryInterface(Ci.nsIMsgImapMailFolder).updateFolderWithListener(null, done));
  return box;
}

// synchronise gets the folders' changes, and their mail for use offline. A message that
// has been moved has a stand-in until the server's copy is seen.
async function synchronise(...paths) {
  const isFetched = m => m.flags & Ci.nsMsgMessageFlags.Offline && !m.getUint32Property("pseudoHdr");
  for (const path of paths) {
    await until(`the mail of ${path}`, async () => {
      const box = await open(path);
      await fetched(done => box.downloadAllForOffline(done, null));
      return [...box.messages].every(isFetched);
    });
  }
}

async function newFolder(parent, name) {
  (await folder(parent)).createSubfolder(name, null);
  await folder(`${parent}/${name}`);
}

async function gone(path, subject) {
  const from = await folder(path);
  await until(`${subject} to leave ${path}`, () => ![...from.messages].some(m => m.subject == subject));
}

async function move(subject, from, to) {
  const [m, target] = [await message(from, subject), await folder(to)];
  await finished(done => MailServices.copy.copyMessages(m.folder, [m], target, true, done, null, true));
  await gone(from, subject);
}

async function remove(subject, path, forGood) {
  const m = await message(path, subject);
  m.folder.deleteMessages([m], null, forGood, false, null, true);
  await gone(path, subject);
}

const trash = (subject, path) => remove(subject, path, false); // Delete
const shred = (subject, path) => remove(subject, path, true); // Shift and Delete

async function read(subject, path) {
  const m = await message(path, subject);
  m.folder.markMessagesRead([m], true);
}

async function mark(subject, path, keyword, origin) {
  const m = await message(path, subject);
  m.folder.setJunkScoreForMessages([m], keyword == "Junk" ? "100" : "0", origin, -1);
}

async function compact(path) {
  const box = await folder(path);
  await finished(done => box.compact(done, null));
}
