import { Lock } from 'lucide-react';
import { useState } from 'react';
import { Confirm, FormDialog } from '../components/dialog.js';
import { Field } from '../components/form.js';
import { Badge, Card } from '../components/page.js';
import { Empty } from '../components/states.js';
import { type Column, Table } from '../components/table.js';
import { formatBytes, formatDuration } from '../format.js';
import { type Described, useAlterTopic } from './topic-api.js';

const DELETES_RECORDS = /retention|compaction|^cleanup/;

interface Setting {
  readonly name: string;
  readonly value: string;
  readonly isSet: boolean;
  readonly meaning: string;
}

function readable({ name, value }: Setting): string {
  const format = name.endsWith('.ms') ? formatDuration : name.endsWith('.bytes') && formatBytes;
  if (!format) return value;
  const number = Number(value);
  return number < 0 || number > Number.MAX_SAFE_INTEGER ? 'No limit' : format(number);
}

const COLUMNS: readonly Column<Setting>[] = [
  { header: 'Setting', widthPx: 240, cell: ({ name }) => <span className="mono">{name}</span> },
  {
    header: 'Value',
    widthPx: 150,
    cell: (setting) => <strong title={setting.value}>{readable(setting)}</strong>,
  },
  {
    header: 'Source',
    widthPx: 110,
    cell: ({ isSet }) => (isSet ? <Badge tone="info">Set</Badge> : <Badge>Default</Badge>),
  },
  {
    header: 'Meaning',
    cell: ({ meaning }) => (
      <span className="muted two-lines" title={meaning}>
        {meaning}
      </span>
    ),
  },
];

export function TopicSettings({ topic }: { topic: Described }) {
  const [editing, setEditing] = useState<Setting>();
  const rows = Object.entries(topic.settings).map(([name, value]) => ({
    name,
    value,
    isSet: name in topic.config,
    meaning: topic.meanings[name] ?? '',
  }));
  const editColumn: Column<Setting> = {
    header: 'Action',
    widthPx: 90,
    isNumeric: true,
    cell: (setting) => (
      <button
        type="button"
        className="button small"
        aria-label={`Edit ${setting.name}`}
        onClick={() => setEditing(setting)}
      >
        Edit
      </button>
    ),
  };
  return (
    <Card title="Settings">
      <Table
        label="Settings"
        columns={[...COLUMNS, editColumn]}
        rows={rows}
        keyOf={({ name }) => name}
        onOpen={(setting) => setEditing(setting)}
        empty={
          <Empty title="You have no right to see these" Icon={Lock}>
            They take <code>describe-configs</code> on the topic.
          </Empty>
        }
      />
      {editing && <EditSetting topic={topic.name} setting={editing} onClose={() => setEditing(undefined)} />}
    </Card>
  );
}

function EditSetting({ topic, setting, onClose }: { topic: string; setting: Setting; onClose(): void }) {
  const { name, value, isSet, meaning } = setting;
  const alter = useAlterTopic(topic);
  const [text, setText] = useState(isSet ? value : '');
  const [isConfirming, setConfirming] = useState(false);
  const save = () =>
    alter.mutate(
      { config: { [name]: text.trim() || null } },
      { onSuccess: onClose, onError: () => setConfirming(false) },
    );
  const units = name.endsWith('.ms')
    ? ', such as 12h or 7d'
    : name.endsWith('.bytes')
      ? ', such as 64MiB'
      : '';
  return (
    <>
      <FormDialog
        title={`Edit a setting of ${topic}`}
        action="Save"
        change={alter}
        onClose={onClose}
        onSubmit={() => (DELETES_RECORDS.test(name) ? setConfirming(true) : save())}
      >
        <Field
          label={name}
          value={text}
          onChange={(event) => setText(event.target.value)}
          placeholder={isSet ? 'The default' : readable(setting)}
          hint={`${meaning.replace(/\.$/, '')}${units}. Leave it empty for the default.`}
        />
      </FormDialog>
      {isConfirming && (
        <Confirm
          title={`Change ${name}?`}
          action="Change"
          change={alter}
          onConfirm={save}
          onClose={() => setConfirming(false)}
        >
          It goes from <strong>{readable(setting)}</strong> to <strong>{text.trim() || 'the default'}</strong>
          . Records of {topic} that the new value does not keep are deleted for good.
        </Confirm>
      )}
    </>
  );
}
