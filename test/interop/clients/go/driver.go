// franz-go, behind the protocol of ../driver.ts. Its argument is the brokers.
package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

type header struct {
	Key   string `json:"key"`
	Value []byte `json:"value"`
}

type record struct {
	Partition *int32   `json:"partition"`
	Offset    int64    `json:"offset"`
	Timestamp int64    `json:"timestamp"`
	Key       []byte   `json:"key"`
	Value     []byte   `json:"value"`
	Headers   []header `json:"headers"`
}

type settings struct {
	Brokers, CA, Cert, Key, Mechanism, Username, Password string
}

type request struct {
	ID                                       int
	Op, Topic, Compression, Group, Member    string
	Partitions                               int32
	Replicas                                 int16
	Records                                  []record
	Isolation, Producer, TransactionalID, To string
	TimeoutMs, Count                         int
	Commit                                   bool
	Settings                                 settings
}

type line map[string]any

var (
	ctx    = context.Background()
	codecs = map[string]kgo.CompressionCodec{
		"none":   kgo.NoCompression(),
		"gzip":   kgo.GzipCompression(),
		"snappy": kgo.SnappyCompression(),
		"lz4":    kgo.Lz4Compression(),
		"zstd":   kgo.ZstdCompression(),
	}
	isolations = map[string]kgo.IsolationLevel{
		"committed":   kgo.ReadCommitted(),
		"uncommitted": kgo.ReadUncommitted(),
	}
	seeds = kgo.SeedBrokers(strings.Split(os.Args[1], ",")...)
	admin = kadm.NewClient(connect())

	given         []kgo.Opt
	lock          sync.Mutex
	producers     = map[string]*kgo.Client{}
	transactional sync.Map
	members       sync.Map
)

func main() {
	input := json.NewDecoder(os.Stdin)
	for input.More() {
		var each request
		check(input.Decode(&each))
		go func() {
			if result, err := perform(each); err != nil {
				emit(line{"id": each.ID, "error": err.Error()})
			} else {
				emit(line{"id": each.ID, "result": result})
			}
		}()
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func emit(each line) {
	lock.Lock()
	defer lock.Unlock()
	check(json.NewEncoder(os.Stdout).Encode(each))
}

func connect(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(append(options, seeds), given...)...)
	check(err)
	return client
}

func configure(s settings) {
	clear(producers)
	given = []kgo.Opt{kgo.SeedBrokers(s.Brokers)}
	if s.CA != "" {
		config := &tls.Config{RootCAs: x509.NewCertPool()}
		config.RootCAs.AppendCertsFromPEM([]byte(s.CA))
		if s.Cert != "" {
			pair, err := tls.X509KeyPair([]byte(s.Cert), []byte(s.Key))
			check(err)
			config.Certificates = []tls.Certificate{pair}
		}
		given = append(given, kgo.DialTLSConfig(config))
	}
	mechanisms := map[string]sasl.Mechanism{
		"PLAIN":         plain.Auth{User: s.Username, Pass: s.Password}.AsMechanism(),
		"SCRAM-SHA-256": scram.Auth{User: s.Username, Pass: s.Password}.AsSha256Mechanism(),
		"SCRAM-SHA-512": scram.Auth{User: s.Username, Pass: s.Password}.AsSha512Mechanism(),
	}
	if s.Mechanism != "" {
		given = append(given, kgo.SASL(mechanisms[s.Mechanism]))
	}
}

func perform(r request) (any, error) {
	switch r.Op {
	case "configure":
		configure(r.Settings)
		admin = kadm.NewClient(connect())
		return nil, nil
	case "produce":
		return produce(r), nil
	case "begin":
		return nil, transactionalFor(r).BeginTransaction()
	case "end":
		return nil, transactionalFor(r).EndTransaction(ctx, kgo.TransactionEndTry(r.Commit))
	case "relay":
		return nil, relay(r)
	case "join":
		options := []kgo.Opt{kgo.ConsumerGroup(r.Group), kgo.ConsumeTopics(r.Topic)}
		if r.Isolation != "" {
			options = append(options, kgo.FetchIsolationLevel(isolations[r.Isolation]))
		}
		client := connect(options...)
		members.Store(r.Member, client)
		go consume(client, r.Member)
		return nil, nil
	case "leave":
		member, _ := members.LoadAndDelete(r.Member)
		client := member.(*kgo.Client)
		defer client.Close()
		return nil, client.CommitUncommittedOffsets(ctx)
	case "createTopic":
		_, err := admin.CreateTopic(ctx, r.Partitions, r.Replicas, nil, r.Topic)
		return nil, err
	case "growTopic":
		responses, err := admin.UpdatePartitions(ctx, int(r.Partitions), r.Topic)
		if err != nil {
			return nil, err
		}
		return nil, responses.Error()
	case "deleteTopic":
		_, err := admin.DeleteTopic(ctx, r.Topic)
		return nil, err
	case "listTopics":
		topics, err := admin.ListTopics(ctx)
		return topics.Names(), err
	case "countPartitions":
		topics, err := admin.ListTopics(ctx, r.Topic)
		return len(topics[r.Topic].Partitions), err
	}
	return nil, fmt.Errorf("unknown operation %s", r.Op)
}

func transactionalFor(r request) *kgo.Client {
	if client, found := transactional.Load(r.Producer); found {
		return client.(*kgo.Client)
	}
	options := []kgo.Opt{kgo.TransactionalID(r.TransactionalID), kgo.RecordPartitioner(kgo.ManualPartitioner())}
	if r.TimeoutMs != 0 {
		options = append(options, kgo.TransactionTimeout(time.Duration(r.TimeoutMs)*time.Millisecond))
	}
	client := connect(options...)
	transactional.Store(r.Producer, client)
	return client
}

// A session sends offsets only with a commit. An abort just rewinds it.
func relay(r request) error {
	session, err := kgo.NewGroupTransactSession(
		seeds, kgo.TransactionalID(r.TransactionalID), kgo.ConsumerGroup(r.Group), kgo.ConsumeTopics(r.Topic))
	check(err)
	defer session.Close()
	if err := session.Begin(); err != nil {
		return err
	}
	var copies []*kgo.Record
	for len(copies) < r.Count {
		fetches := session.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			return err
		}
		for _, each := range fetches.Records() {
			copies = append(copies, &kgo.Record{Topic: r.To, Key: each.Key, Value: each.Value})
		}
	}
	if err := session.ProduceSync(ctx, copies...).FirstErr(); err != nil {
		return err
	}
	committed, err := session.End(ctx, kgo.TransactionEndTry(r.Commit))
	if err == nil && committed != r.Commit {
		return fmt.Errorf("the session aborted")
	}
	return err
}

// A client either places records by key or takes their partitions as given, so the first record decides.
func producerFor(r request) *kgo.Client {
	if r.Producer != "" {
		return transactionalFor(r)
	}
	lock.Lock()
	defer lock.Unlock()
	manual := r.Records[0].Partition != nil
	name := fmt.Sprint(r.Compression, manual)
	if producers[name] == nil {
		var options []kgo.Opt
		if r.Compression != "" {
			options = append(options, kgo.ProducerBatchCompression(codecs[r.Compression]))
		}
		if manual {
			options = append(options, kgo.RecordPartitioner(kgo.ManualPartitioner()))
		}
		producers[name] = connect(options...)
	}
	return producers[name]
}

func produce(r request) []any {
	producer := producerFor(r)
	errors := make([]any, len(r.Records))
	var sends sync.WaitGroup
	for index, each := range r.Records {
		sent := &kgo.Record{Topic: r.Topic, Key: each.Key, Value: each.Value}
		if each.Partition != nil {
			sent.Partition = *each.Partition
		}
		if each.Timestamp != 0 {
			sent.Timestamp = time.UnixMilli(each.Timestamp)
		}
		for _, h := range each.Headers {
			sent.Headers = append(sent.Headers, kgo.RecordHeader(h))
		}
		sends.Add(1)
		producer.Produce(ctx, sent, func(_ *kgo.Record, err error) {
			if err != nil {
				errors[index] = err.Error()
			}
			sends.Done()
		})
	}
	sends.Wait()
	return errors
}

func consume(client *kgo.Client, member string) {
	for {
		fetches := client.PollFetches(ctx)
		if fetches.IsClientClosed() {
			return
		}
		fetches.EachError(func(_ string, _ int32, err error) {
			emit(line{"member": member, "error": err.Error()})
		})
		fetches.EachRecord(func(r *kgo.Record) {
			read := record{&r.Partition, r.Offset, r.Timestamp.UnixMilli(), r.Key, r.Value, []header{}}
			for _, h := range r.Headers {
				read.Headers = append(read.Headers, header(h))
			}
			emit(line{"member": member, "record": read})
		})
	}
}
