import { Plus, X } from 'lucide-react';
import { useId, useState } from 'react';
import { api, useChange } from '../api.js';
import { FormDialog } from '../components/dialog.js';
import { Field } from '../components/form.js';
import { Select } from '../components/select.js';
import { encodeTyped, type Format } from './bytes.js';

const KEY_FORMATS = [
  ['text', 'Text'],
  ['hex', 'Bytes in hex'],
] as const;
const VALUE_FORMATS = [...KEY_FORMATS, ['json', 'JSON'], ['null', 'Tombstone']] as const;
const EXAMPLES = { text: '', hex: '00 ff 1a', json: '{ "id": 1 }', null: 'A tombstone has no value.' };

interface SendDialogProps {
  topic: string;
  onSent(at: { partition: number; offset: number }): void;
  onClose(): void;
}

export function SendDialog({ topic, onSent, onClose }: SendDialogProps) {
  const valueId = useId();
  const [keyFormat, setKeyFormat] = useState<Format>('text');
  const [valueFormat, setValueFormat] = useState<Format | 'null'>('text');
  const [headerIds, setHeaderIds] = useState<readonly number[]>([]);
  const send = useChange((field: (name: string) => string) =>
    api.records.$post({
      json: {
        topic,
        partition: field('partition') ? Number(field('partition')) : undefined,
        key: field('key') ? encodeTyped('The key', field('key'), keyFormat) : null,
        value: valueFormat === 'null' ? null : encodeTyped('The value', field('value'), valueFormat),
        headers: headerIds.map((id) => ({ key: field(`name-${id}`), value: field(`value-${id}`) })),
      },
    }),
  );
  return (
    <FormDialog
      title={`Send a record to ${topic}`}
      action="Send"
      change={send}
      onClose={onClose}
      onSubmit={(field) => send.mutate(field, { onSuccess: onSent })}
    >
      <div className="fields">
        <Field label="Key" name="key" placeholder="None" />
        <Select label="Key as" options={KEY_FORMATS} value={keyFormat} onChange={setKeyFormat} />
      </div>
      <div className="field">
        <label htmlFor={valueId}>Value</label>
        <textarea
          id={valueId}
          name="value"
          className="mono"
          rows={6}
          spellCheck={false}
          placeholder={EXAMPLES[valueFormat]}
          disabled={valueFormat === 'null'}
        />
      </div>
      <div className="fields">
        <Select label="Value as" options={VALUE_FORMATS} value={valueFormat} onChange={setValueFormat} />
        <Field label="Partition" name="partition" type="number" min={0} placeholder="By its key" />
      </div>
      {headerIds.map((id, index) => (
        <div key={id} className="header-fields">
          <Field label={`Header ${index + 1}`} name={`name-${id}`} placeholder="Name" required autoFocus />
          <Field label={`Header ${index + 1}'s value`} name={`value-${id}`} />
          <button
            type="button"
            className="button"
            aria-label={`Remove header ${index + 1}`}
            onClick={() => setHeaderIds(headerIds.toSpliced(index, 1))}
          >
            <X />
          </button>
        </div>
      ))}
      <div>
        <button
          type="button"
          className="button small"
          onClick={() => setHeaderIds([...headerIds, (headerIds.at(-1) ?? 0) + 1])}
        >
          <Plus /> Add a header
        </button>
      </div>
    </FormDialog>
  );
}
