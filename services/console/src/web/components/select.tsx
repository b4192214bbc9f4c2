import { useId } from 'react';

interface SelectProps<Value extends string> {
  label: string;
  /** Each value with its words. */
  options: readonly (readonly [Value, string])[];
  value: Value;
  onChange(value: NoInfer<Value>): void;
}

export function Select<Value extends string>({ label, options, value, onChange }: SelectProps<Value>) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <select id={id} value={value} onChange={(event) => onChange(event.target.value as Value)}>
        {options.map(([each, words]) => (
          <option key={each} value={each}>
            {words}
          </option>
        ))}
      </select>
    </div>
  );
}
