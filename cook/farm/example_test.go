package farm_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/cook/farm"
)

func ExampleServe() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "farm")
	defer os.RemoveAll(dir)
	server, err := farm.Serve(ctx, farm.ServerOptions{Dir: dir, Address: "127.0.0.1:0"})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer server.Close()
	client, err := farm.Dial(ctx, server.URL(), farm.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer client.Close()

	fmt.Println(client.Put(ctx, cook.Key{1}, []byte("shared")))
	value, err := client.Get(ctx, cook.Key{1})
	fmt.Println(string(value), err)
	// Output:
	// <nil>
	// shared <nil>
}

func ExampleDial() {
	ctx := context.Background()
	var options cook.Options
	client, err := farm.Dial(ctx, "tls://farm.example:4222", farm.Options{Credentials: farm.Credentials{File: "team.creds"}})
	if err != nil {
		log.Print(err, "; building locally")
	} else {
		defer client.Close()
		options.Farm = client
	}
	report, err := cook.Build(ctx, "game.pak", []string{"assets"}, options)
	log.Print(report.Converted, report.Cached, err)
}

func ExampleClient_Work() {
	ctx := context.Background()
	client, err := farm.Dial(ctx, farm.DefaultAddress, farm.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	worker := cook.NewWorker(cook.Options{Jobs: 4})
	defer worker.Close()
	log.Print(client.Work(ctx, worker, farm.WorkOptions{Jobs: 4}))
}
